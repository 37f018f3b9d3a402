import os

import pytest
import safetensors.torch
import torch

import ttnn_ops as ttnn
from ttnn_ops.core import tensor_file

# A header length, then a flatbuffer's root offset.
TTNN_FILE = (64).to_bytes(8, "little") + (16).to_bytes(4, "little") + bytes(200)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "new" / "x.tensorbin"
    ttnn.dump_tensor(path, ttnn.from_torch(torch.arange(64.0)))
    return path


@pytest.mark.parametrize("dtype", list(ttnn.DataType))
@pytest.mark.parametrize("shape", [(), (0, 3), (3, 37)])
def test_a_tensor_comes_back_as_it_was(device, tmp_path, dtype, shape):
    config = ttnn.create_sharded_memory_config(
        (64, 64), ttnn.CoreGrid(x=2, y=1), ttnn.ShardStrategy.WIDTH
    )
    x = ttnn.from_torch(torch.rand(shape) * 100, dtype, device=device, memory_config=config)
    ttnn.dump_tensor(tmp_path / "x", x)
    loaded = ttnn.load_tensor(tmp_path / "x", device=device)
    assert loaded.spec is x.spec
    assert loaded.to_list() == x.to_list()
    assert os.listdir(tmp_path) == ["x"]


def test_the_file_is_plain_safetensors(path):
    assert safetensors.torch.load_file(path)["tensor"].tolist() == list(range(64))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "no safetensors header"),
        (lambda data: data[:-5], "cut short"),
        (lambda data: data[:-1] + b"\x01", "checksum"),
        (lambda data: data.replace(b"FLOAT32", b"FLOAT99"), "metadata is invalid"),
        (lambda data: data.replace(b'"[64]"', b'"[65]"'), "256 bytes of values"),
        (lambda data: data.replace(b'"version":"1"', b'"version":"3"'), "format version 3"),
        (lambda data: safetensors.torch.save({"a": torch.ones(1)}), "dump_tensor did not write"),
        (lambda data: TTNN_FILE, "TTNN's own binary format"),
    ],
)
def test_an_unreadable_file_names_its_cause(path, spoil, message):
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ttnn.ArgumentError, match=message):
        ttnn.load_tensor(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ttnn.ArgumentError, match=r"cannot read .*absent"):
        ttnn.load_tensor(tmp_path / "absent")


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def fill_the_disk(tensors, partial, metadata):
        partial.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(safetensors.torch, "save_file", fill_the_disk)
    with pytest.raises(ttnn.ArgumentError, match="No space left"):
        ttnn.dump_tensor(path, ttnn.from_torch(torch.ones(1)))
    assert ttnn.load_tensor(path).shape == [64]
    assert os.listdir(path.parent) == [path.name]


def test_the_cache_spares_the_conversion(device, tmp_path):
    options = {"dtype": ttnn.bfloat8_b, "device": device, "cache_file_name": tmp_path / "w"}
    first = ttnn.as_tensor(torch.rand(2, 5), preprocess=torch.t, **options)
    again = ttnn.as_tensor(
        None, preprocess=pytest.fail, memory_config=ttnn.L1_MEMORY_CONFIG, **options
    )
    assert again.shape == [5, 2]
    assert again.to_list() == first.to_list()
    assert again.memory_config() == ttnn.L1_MEMORY_CONFIG


def test_the_cache_never_gives_another_dtype_or_layout(tmp_path):
    name, values = tmp_path / "w", torch.ones(2)
    for dtype in (ttnn.float32, ttnn.bfloat16):
        for layout in ttnn.Layout:
            made = ttnn.as_tensor(values, dtype, layout=layout, cache_file_name=name)
            assert (made.dtype, made.layout) == (dtype, layout)
    ttnn.as_tensor(values, cache_file_name=name)
    with pytest.warns(UserWarning, match="holds float32"):
        assert ttnn.as_tensor(values.bfloat16(), cache_file_name=name).dtype is ttnn.bfloat16


@pytest.mark.parametrize(("content", "kept"), [(b"junk", False), (TTNN_FILE, True)])
def test_only_a_damaged_cache_is_replaced(tmp_path, content, kept):
    path = tmp_path / "w_dtype_FLOAT32_layout_ROW_MAJOR.tensorbin"
    path.write_bytes(content)
    with pytest.warns(UserWarning, match="the cache is not used"):
        made = ttnn.as_tensor(torch.ones(1), ttnn.float32, cache_file_name=tmp_path / "w")
    assert made.item() == 1
    assert path.read_bytes() == content if kept else tensor_file.read(path)[0].shape == [1]
