// Draws each kernel's points, and shows the one that is chosen. Text enters the page only as text.
"use strict";

const SERIES = [
  ["feasible", "Not simulated", { color: "#8c959f", size: 7, opacity: 0.55 }],
  ["verified", "Verified", { color: "#0550ae", size: 9, symbol: "diamond" }],
  ["pareto", "Pareto front", { color: "#1b7837", size: 12 }],
];
const MEASURES = {
  latency: (point) => point.latency_ns * 1e-9,
  area: (point) => point.area + point.ram_cost,
  energy: (point) => point.energy_nj && point.energy_nj * 1e-9,
  share: (point) => point.card_share,
  speedup: (point) => point.speedup,
};
const FORMATS = { share: ".2~p", speedup: ".3~r" };

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function table(rows) {
  return element("table", ...rows.map((row, n) => element("tr", ...row.map((cell) => element(n ? "td" : "th", cell)))));
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

async function show(panel, point, unit) {
  const number = (value) => value.toLocaleString("en");
  const energy = point.energy_nj ? `, ${number(point.energy_nj)} nJ` : "";
  const link = element("a", point.folder);
  link.href = point.folder.split("/").map(encodeURIComponent).join("/");
  const parts = [
    element("h4", `Design ${point.id}`),
    element("p", `${number(point.cycles)} cycles of ${point.clock_ns} ns, ${number(point.area)} ${unit}${energy} (${point.obtained}).`),
    element("p", element("b", "Directives: "), element("code", point.settings)),
    element("p", element("b", "Limited by: "), point.limit || "nothing that the tool reports"),
  ];
  if (point.speedup) {
    const share = (100 * point.card_share).toPrecision(2);
    parts.push(element("p", `Predicted speed-up of the application: ${point.speedup.toPrecision(3)}, with ${point.workers} ${point.workers > 1 ? "cores" : "core"} on ${share}% of the card.`));
  }
  if (point.loops) {
    const loops = point.loops.map((loop) => [loop.label, loop.ii ?? "not pipelined", loop.depth, loop.limit]);
    const units = Object.entries(point.units).map(([name, count]) => `${count} × ${name}`);
    parts.push(table([["Loop", "Cycles between iterations", "Depth", "Limit"], ...loops]));
    parts.push(element("p", element("b", "Operators: "), units.join(", ") || "only simple logic"));
  }
  parts.push(element("p", "Its files are in ", link));
  if (point.verilog) parts.push(element("details", element("summary", "Verilog"), element("pre", await unpack(point.verilog))));
  panel.replaceChildren(...parts);
}

for (const section of document.querySelectorAll(".explorer")) {
  const { points, unit, on_card } = JSON.parse(section.querySelector("script").textContent);
  const [plot, panel, axes] = [".plot", ".point", "select"].map((name) => section.querySelector(name));
  const latency = on_card ? "Predicted time of a mean call, with the link (s)" : "Latency of the largest recorded call (s)";
  const titles = { latency, area: `Logic area and RAM cost (${unit})`, energy: "Energy of that call (J)",
    share: "Share of the card, in the resource that it uses most", speedup: "Predicted speed-up of the application" };
  const open = (id) => show(panel, points.find((point) => point.id === id), unit);

  function draw() {
    const [x, y] = axes.value.split(" ");
    const traces = SERIES.map(([status, name, marker]) => {
      const own = points.filter((point) => point.status === status && MEASURES[x](point) && MEASURES[y](point));
      own.sort((a, b) => MEASURES[x](a) - MEASURES[x](b));
      const steps = status === "pareto" && ["latency area", "share speedup"].includes(axes.value);
      return {
        name, marker, mode: steps ? "lines+markers" : "markers", line: { shape: "hv", width: 1.5 },
        x: own.map(MEASURES[x]), y: own.map(MEASURES[y]), customdata: own.map((point) => point.id),
        hovertemplate: `%{customdata}<br>%{x:${FORMATS[x] ?? ".3s"}}, %{y:${FORMATS[y] ?? ".3s"}}<extra></extra>`,
      };
    });
    const axis = (name) => {
      const values = points.map(MEASURES[name]).filter(Boolean), span = Math.max(...values) / Math.min(...values);
      const dtick = span > 3000 ? 1 : span > 6 ? "D2" : undefined;
      return { type: "log", title: { text: titles[name] }, tickformat: FORMATS[name] ?? "~s", dtick, minorloglabels: "complete", automargin: true };
    };
    const layout = { xaxis: axis(x), yaxis: axis(y), margin: { t: 30, r: 10 }, legend: { orientation: "h", y: 1.08 }, hovermode: "closest" };
    Plotly.react(plot, traces, layout, { responsive: true, displaylogo: false, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]] });
  }

  draw();
  axes.addEventListener("change", draw);
  plot.on("plotly_click", (event) => open(event.points[0].customdata));
  for (const button of section.querySelectorAll("button.design"))
    button.addEventListener("click", () => open(button.textContent).then(() => panel.scrollIntoView({ block: "nearest" })));
  open(section.querySelector("button.design")?.textContent ?? points[0].id);
}
