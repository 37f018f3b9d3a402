"""The models benchmark's arithmetic."""

from dataclasses import replace

from benchmarks.models.summary import Row, goals


def verdicts(*rows):
    return [(measured, met) for _, measured, _, met in goals(rows).rows]


def test_the_best_peer_is_right_and_at_our_precision():
    ours = Row("bert", "1x128", "bfloat16", "ours", "bfloat16", seconds=1, pcc=1, run=0)
    eager = replace(ours, contender="eager", seconds=1.5)
    wider = replace(ours, contender="openvino", precision="float32", seconds=0.5)
    wrong = replace(ours, contender="torch.compile", seconds=0.1, pcc=0.5)
    figure = "1.50x (eager in bfloat16)"
    assert verdicts(ours, eager, wider, wrong) == [(figure, "no"), (figure, "yes")]
    assert verdicts(replace(ours, pcc=0.5), eager) == [(figure, "no")] * 2


def test_decoding_is_held_to_the_bandwidth():
    dense = Row(
        "llama", "32+32", "bfloat16", "ours", "bfloat16", 1, 1, 0, 450, compiled=0, bandwidth=1000
    )
    packed = replace(dense, dtype="bfloat8_b", precision="bfloat8_b", seconds=0.8, compiled=2)
    assert verdicts(dense, packed) == [
        ("0", "yes"),
        ("90%", "yes"),
        ("2", "no"),
        ("1.25x (ours in bfloat16)", "no"),
    ]
