"use strict";
const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const { texts, rows } = JSON.parse(byId("data").textContent);
const calls = rows.map((row, index) => {
  const [op, line, status, tensors, reason] = row.slice(0, 5).map((text) => texts[text]);
  return { call: index + 1, op, line, status, local: row[5], global: row[6], tensors, reason };
});
const showPcc = (pcc) => (pcc === null ? "–" : pcc.toFixed(6));

const PAGE = 100;
const COLUMNS = ["call", "op", "line", "status", "local", "global", "tensors", "reason"];
const view = { key: "call", direction: 1, start: 0, calls };

function drawTable() {
  const page = view.calls.slice(view.start, view.start + PAGE);
  const body = byId("calls").tBodies[0];
  body.replaceChildren();
  for (const call of page) {
    const row = body.insertRow();
    for (const key of COLUMNS) {
      const cell = row.insertCell();
      cell.textContent = key === "local" || key === "global" ? showPcc(call[key]) : call[key];
      cell.className = { status: call.status, tensors: "soft", reason: "soft" }[key] ?? "";
    }
  }
  const total = view.calls.length.toLocaleString();
  byId("shown").textContent = page.length ? `${view.start + 1}–${view.start + page.length} of ${total}` : "no calls match";
  byId("previous").disabled = view.start === 0;
  byId("next").disabled = view.start + PAGE >= view.calls.length;
}

function select(start = 0) {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const status = byId("status").value;
  const matches = (call) => {
    const text = `${call.op} ${call.line} ${call.tensors} ${call.reason}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const value = (call) => call[view.key] ?? Infinity;
  view.calls = calls.filter((call) => (!status || call.status === status) && matches(call));
  view.calls.sort((a, b) => view.direction * ((value(a) > value(b)) - (value(a) < value(b))));
  view.start = start;
  for (const [index, heading] of [...byId("calls").tHead.rows[0].cells].entries()) {
    const order = view.direction > 0 ? "ascending" : "descending";
    heading.setAttribute("aria-sort", COLUMNS[index] === view.key ? order : "none");
  }
  drawTable();
}

for (const key of COLUMNS) {
  const heading = byId("calls").tHead.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  button.textContent = key === "local" || key === "global" ? `${key} PCC` : key;
  button.onclick = () => {
    view.direction = view.key === key ? -view.direction : 1;
    view.key = key;
    select();
  };
}
byId("filter").oninput = byId("status").onchange = () => select();
for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
  byId(id).onclick = () => {
    view.start = Math.max(0, view.start + step);
    drawTable();
  };
}

// The axis counts nines, since 0.99 and 0.9999 would otherwise be one line.
const NINES = 7;
const MARGIN = { left: 78, right: 10, top: 10, bottom: 24 };
const nines = (pcc) => Math.max(0, Math.min(NINES, -Math.log10(Math.max(1 - pcc, 1e-12))));
const chart = byId("chart");
let buckets = [];

function drawChart() {
  const { width, height } = chart.getBoundingClientRect();
  chart.width = width * devicePixelRatio;
  chart.height = height * devicePixelRatio;
  const pen = chart.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const span = width - MARGIN.left - MARGIN.right;
  const y = (level) => MARGIN.top + (1 - level / NINES) * (height - MARGIN.top - MARGIN.bottom);
  pen.font = "12px system-ui";
  pen.textAlign = "right";
  for (let level = 0; level <= NINES; level++) {
    pen.fillStyle = colour("line");
    pen.fillRect(MARGIN.left, y(level), span, 1);
    pen.fillStyle = colour("soft");
    pen.fillText(level ? `0.${"9".repeat(level)}` : "≤ 0", MARGIN.left - 8, y(level) + 4);
  }
  pen.fillText(`call ${calls.length.toLocaleString()}`, width - MARGIN.right, height - 4);
  pen.fillText("call 1", MARGIN.left + 30, height - 4);

  // Where calls outnumber pixels, each column shows its worst, so that no failure is lost.
  const count = Math.min(calls.length, Math.floor(span / 2));
  buckets = Array.from({ length: count }, (_, index) => {
    const edge = (at) => Math.floor((at * calls.length) / count);
    const members = calls.slice(edge(index), edge(index + 1));
    const worst = (key) => members.reduce((a, b) => ((b[key] ?? 2) < (a[key] ?? 2) ? b : a));
    const failed = members.find((call) => call.status === "failed");
    const x = MARGIN.left + ((index + 0.5) * span) / count;
    return { x, failed, local: worst("local").local, global: worst("global").global, call: failed ?? worst("global") };
  });
  pen.fillStyle = colour("bad");
  for (const { x, failed } of buckets) if (failed) pen.fillRect(x - 1, y(NINES), 2, y(0) - y(NINES));
  pen.strokeStyle = colour("global");
  pen.lineWidth = 2;
  pen.beginPath();
  for (const { x, global } of buckets) if (global !== null) pen.lineTo(x, y(nines(global)));
  pen.stroke();
  pen.fillStyle = colour("local");
  for (const { x, local } of buckets) {
    if (local === null) continue;
    pen.beginPath();
    pen.arc(x, y(nines(local)), count > 200 ? 1.5 : 2.5, 0, 2 * Math.PI);
    pen.fill();
  }
}

const pointedAt = ({ offsetX }) =>
  buckets.reduce((a, b) => (Math.abs(b.x - offsetX) < Math.abs(a.x - offsetX) ? b : a)).call;
if (calls.length) {
  chart.onmousemove = (event) => {
    const { call, op, line, status, local, global } = pointedAt(event);
    byId("pointed").textContent = `Call ${call}: ${op} at ${line}, ${status}; local ${showPcc(local)}, global ${showPcc(global)}`;
  };
  chart.onclick = (event) => {
    byId("filter").value = byId("status").value = "";
    Object.assign(view, { key: "call", direction: 1 });
    select(pointedAt(event).call - 1);
    byId("filter").scrollIntoView();
  };
}

for (const canvas of document.querySelectorAll(".heat")) {
  const cells = JSON.parse(canvas.dataset.cells);
  [canvas.width, canvas.height] = [cells[0].length, cells.length];
  const pen = canvas.getContext("2d");
  pen.fillStyle = colour("bad");
  cells.forEach((row, top) => row.forEach((percent, left) => {
    pen.globalAlpha = percent && 0.3 + 0.007 * percent;
    pen.fillRect(left, top, 1, 1);
  }));
}
addEventListener("resize", drawChart);
drawChart();
select();
