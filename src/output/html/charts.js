// Draws the charts that charts.hpp describes. Users' text only ever goes into data, never into an expression or markup.
"use strict";
(() => {
  // Okabe and Ito's colours, which people with any common colour blindness can tell apart.
  const palette = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999", "#f0e442"];
  const shapes = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"];
  const dashes = { dashed: [6, 4] };
  const short = (value) => String(Number(value.toPrecision(3)));
  const scaled = (value, base, units) => {
    const step = Math.max(0, Math.min(units.length - 1, Math.floor(Math.log(Math.abs(value) || 1) / Math.log(base) + 1e-9)));
    return `${short(value / base ** step)} ${units[step]}`.trim();
  };
  const formats = {
    bytes: (value) => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]),
    us: (value) => scaled(value, 1000, ["µs", "ms", "s"]),
    percent: (value) => `${short(100 * value)}%`,
    count: (value) => value.toLocaleString("en"),
  };
  vega.expressionFunction("inUnit", (value, unit) => formats[unit](value));

  const distinct = (values) => [...new Set(values)];
  const extent = (values) => values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
  const of = (scale, field) => ({ scale, field });
  const tip = { field: "tip" };
  const mark = (type, data, update) => ({ type, from: { data }, encode: { update } });
  const unitLabels = (unit) => ({ labels: { update: { text: { signal: `inUnit(datum.value, '${unit}')` } } } });

  function logTicks([low, high], base) {
    const first = Math.ceil(Math.log(low) / Math.log(base) - 1e-9);
    const count = Math.floor(Math.log(high) / Math.log(base) + 1e-9) - first + 1;
    const stride = base === 2 && count > 8 ? 2 * Math.ceil(count / 16) : 1;
    if (base === 10 && count < 3) {
      const fine = [-1, 0, 1, 2].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** (first + power)));
      const inside = fine.filter((value) => value >= low && value <= high);
      return inside.length > 1 ? inside : [1, 2, 3].map((nth) => Number((low * (high / low) ** (nth / 4)).toPrecision(3)));
    }
    return Array.from({ length: count }, (_, nth) => first + nth).filter((power) => power % stride === 0).map((power) => base ** power);
  }

  function axis(name, description, values) {
    let [low, high] = extent(values);
    const result = { scale: name, orient: name === "x" ? "bottom" : "left", title: description.title, grid: true, tickCount: 6, labelOverlap: "greedy", encode: unitLabels(description.unit) };
    if (description.log) {
      const margin = high > low ? (high / low) ** 0.04 : 1.5;
      [low, high] = [low / margin, high * margin];
      const own = description.unit === "count" ? distinct(values) : [];
      result.values = own.length > 0 && own.length <= 10 ? own : logTicks([low, high], description.unit === "us" ? 10 : 2);
    } else {
      const margin = 0.08 * (Math.max(high, 0) - Math.min(low, 0) || 1);
      [low, high] = [low < 0 ? low - margin : 0, high > 0 ? high + margin : margin];
    }
    // A few huge errors would flatten all others.
    const isSqueezed = description.unit === "percent" && high > 2.5;
    if (isSqueezed) result.values = [-1, -0.5, 0, 0.5, 1, 2, 5, 10, 100, 1000].filter((value) => value >= low && value <= high);
    if (isSqueezed) low = Math.max(low, -1);
    return [{ name, type: description.log ? "log" : isSqueezed ? "symlog" : "linear", domain: [low, high], zero: false, range: name === "x" ? "width" : "height" }, result];
  }

  function plot(chart) {
    const drawable = ([x, y]) => (!chart.x.log || x > 0) && (!chart.y.log || y > 0);
    const names = distinct(chart.series.map((series) => series.name));
    const data = chart.series.map((series, nth) => ({
      name: `series${nth}`,
      values: series.points.filter(drawable).sort((a, b) => a[0] - b[0]).map(([x, y, note, top]) => ({
        x, y, top: top ?? y, name: series.name,
        tip: [series.name, `${formats[chart.x.unit](x)}: ${formats[chart.y.unit](y)}${top ? ` to ${formats[chart.y.unit](top)}` : ""}`, note].filter(Boolean).join("\n"),
      })),
    }));
    const all = data.flatMap((set) => set.values);
    if (all.length === 0) return null;
    const [xScale, xAxis] = axis("x", chart.x, all.map((point) => point.x));
    const [yScale, yAxis] = axis("y", chart.y, all.flatMap((point) => [point.y, point.top]));
    const place = { x: of("x", "x"), y: of("y", "y") };
    const colour = of("colour", "name");
    const styles = names.map((name) => chart.series.findLast((series) => series.name === name).style);
    const marks = chart.series.flatMap((series, nth) => {
      const source = `series${nth}`;
      if (series.style === "band") return [mark("area", source, { ...place, y2: of("y", "top"), fill: colour, fillOpacity: { value: 0.18 } })];
      const width = { range: 5, "thin-range": 1 }[series.style];
      if (width) return [mark("rule", source, { ...place, y2: of("y", "top"), stroke: colour, strokeWidth: { value: width }, strokeOpacity: { value: 0.55 }, tooltip: tip })];
      const isLine = series.style !== "points";
      const line = mark("line", source, { ...place, stroke: colour, strokeWidth: { value: 2 }, strokeDash: { value: dashes[series.style] ?? [] } });
      const dots = mark("symbol", source, { ...place, fill: colour, shape: of("shape", "name"), size: { value: isLine ? 22 : 55 }, stroke: { value: "transparent" }, strokeWidth: { value: 8 }, tooltip: tip });
      return isLine ? [line, dots] : [dots];
    });
    const changes = chart.changes.map(([x, label]) => ({ x: Math.max(x, xScale.domain[0]), label }));
    const faint = { value: "#56626e" };
    const guides = [
      mark("rule", "changes", { x: of("x", "x"), y: { value: 0 }, y2: { signal: "height" }, stroke: faint, strokeDash: { value: [2, 3] } }),
      mark("text", "changes", { x: { ...of("x", "x"), offset: 4 }, y: { value: 3 }, text: { field: "label" }, angle: { value: 90 }, fill: faint, fontSize: { value: 11 } }),
    ];
    if (chart.y.unit === "percent") guides.push({ type: "rule", encode: { update: { x: { value: 0 }, x2: { signal: "width" }, y: { scale: "y", value: 0 }, stroke: faint } } });
    const lineShape = "M-1.6,-0.25H1.6V0.25H-1.6Z";
    const dashedShape = "M-1.6,-0.25H-0.3V0.25H-1.6ZM0.3,-0.25H1.6V0.25H0.3Z";
    const byStyle = styles.every((style) => style === "line") ? {} : { line: lineShape, dashed: dashedShape };
    return {
      width: 470, height: 300, data: [...data, { name: "changes", values: changes }], axes: [xAxis, yAxis], marks: [...guides, ...marks],
      scales: [xScale, yScale,
        { name: "colour", type: "ordinal", domain: names, range: palette },
        { name: "shape", type: "ordinal", domain: names, range: names.map((_, nth) => shapes[nth % shapes.length]) },
        { name: "key", type: "ordinal", domain: names, range: styles.map((style, nth) => byStyle[style] ?? shapes[nth % shapes.length]) }],
      legends: [{ fill: "colour", shape: "key", columns: names.some((name) => name.length > 18) ? 2 : 4 }],
    };
  }

  function bars(chart) {
    const format = formats[chart.x.unit];
    const values = chart.bars.map(([label, value, note], nth) => ({ nth, label, value, text: format(value), tip: [label, format(value), note].filter(Boolean).join("\n") }));
    const [xScale, xAxis] = axis("x", chart.x, values.flatMap((bar) => [bar.value, Math.max(1.15 * bar.value, -0.2 * bar.value)]));
    const row = { scale: "y", field: "nth", band: 0.5 };
    return {
      width: 340, height: 26 * values.length, data: [{ name: "bars", values }], axes: [{ ...xAxis, tickCount: 4 }],
      scales: [xScale, { name: "y", type: "band", domain: values.map((bar) => bar.nth), range: "height", padding: 0.25 }],
      marks: [
        mark("rect", "bars", { x: { scale: "x", value: 0 }, x2: of("x", "value"), y: of("y", "nth"), height: { scale: "y", band: 1 }, fill: { value: palette[0] }, tooltip: tip }),
        mark("text", "bars", { x: { value: -8 }, y: row, text: { field: "label" }, align: { value: "right" }, baseline: { value: "middle" }, limit: { value: 260 }, tooltip: tip }),
        mark("text", "bars", { x: { signal: "scale('x', max(0, datum.value)) + 5" }, y: row, text: { field: "text" }, baseline: { value: "middle" } }),
      ],
    };
  }

  function grid(chart) {
    const values = chart.cells.map(([x, y, name, note]) => ({ x, y, name, tip: `${formats[chart.x.unit](x)}, ${y} ranks\n${name}\n${note}` }));
    const names = distinct(values.map((cell) => cell.name));
    values.forEach((cell) => { cell.number = names.indexOf(cell.name) + 1; cell.key = `${cell.number}  ${cell.name}`; });
    const [columns, rows] = ["x", "y"].map((field) => distinct(values.map((cell) => cell[field])).sort((a, b) => a - b));
    const centre = (name) => ({ scale: name, field: name, band: 0.5 });
    return {
      width: Math.max(240, Math.min(900, 42 * columns.length)), height: 30 * rows.length, data: [{ name: "cells", values }],
      scales: [{ name: "x", type: "band", domain: columns, range: "width", padding: 0.05 }, { name: "y", type: "band", domain: rows.reverse(), range: "height", padding: 0.05 },
        { name: "colour", type: "ordinal", domain: distinct(values.map((cell) => cell.key)), range: palette.filter((colour) => colour !== "#000000") }],
      axes: [{ scale: "x", orient: "bottom", title: chart.x.title, labelAngle: -45, labelAlign: "right", encode: unitLabels(chart.x.unit) }, { scale: "y", orient: "left", title: chart.y.title }],
      legends: [{ fill: "colour", symbolType: "square", symbolOpacity: 0.55, columns: 3 }],
      marks: [
        mark("rect", "cells", { x: of("x", "x"), y: of("y", "y"), width: { scale: "x", band: 1 }, height: { scale: "y", band: 1 }, fill: of("colour", "key"), fillOpacity: { value: 0.55 }, tooltip: tip }),
        { ...mark("text", "cells", { x: centre("x"), y: centre("y"), text: { field: "number" }, align: { value: "center" }, baseline: { value: "middle" } }), interactive: false },
      ],
    };
  }

  function matrix(chart) {
    const values = chart.cells.flatMap(([x, y, speed, name]) => {
      const cell = { speed, tip: `${name}\n${formats.percent(speed)}` };
      return x === y ? [{ ...cell, x, y }] : [{ ...cell, x, y }, { ...cell, x: y, y: x }];
    });
    const places = chart.labels.map((_, nth) => nth);
    const side = Math.min(720, Math.max(240, 24 * places.length));
    const ticks = places.filter((place) => place % Math.ceil(14 * places.length / side) === 0);
    const named = { labels: { update: { text: { signal: "scale('host', datum.value)" } } } };
    return {
      width: side, height: side, data: [{ name: "cells", values }],
      scales: [{ name: "x", type: "band", domain: places, range: "width" }, { name: "y", type: "band", domain: places, range: "height" },
        { name: "host", type: "ordinal", domain: places, range: chart.labels },
        { name: "colour", domain: [0.25, 1], clamp: true, zero: false, range: { scheme: ["#3d0c02", "#d55e00", "#e69f00", "#cfe3ee"] } }],
      axes: [{ scale: "x", orient: "bottom", values: ticks, labelAngle: -90, labelAlign: "right", labelBaseline: "middle", encode: named }, { scale: "y", orient: "left", values: ticks, encode: named }],
      legends: [{ fill: "colour", type: "gradient", direction: "horizontal", gradientLength: 240, format: ".0%" }],
      marks: [mark("rect", "cells", { x: of("x", "x"), y: of("y", "y"), width: { scale: "x", band: 1 }, height: { scale: "y", band: 1 }, fill: of("colour", "speed"), tooltip: tip })],
    };
  }

  function fabric(chart) {
    const busy = (name, load) => `${name}\n${formats.percent(load)} busy`;
    const cables = chart.cables.map(([x, y, x2, y2, load, name]) => ({ x, y, x2, y2, load, tip: busy(name, load) })).sort((a, b) => a.load - b.load);
    const tiles = chart.tiles.map(([x, y, width, load, name]) => ({ x: x - width / 2, x2: x + width / 2, y, load, tip: busy(name, load) }));
    const switches = chart.switches.map(([x, y, name]) => ({ x, y, tip: name }));
    const place = { x: of("x", "x"), y: of("y", "y") };
    const colour = of("colour", "load");
    return {
      width: chart.is_ring ? 560 : 1000, height: chart.is_ring ? 620 : 380,
      data: [{ name: "cables", values: cables }, { name: "tiles", values: tiles }, { name: "switches", values: switches }, { name: "labels", values: chart.labels.map(([y, text]) => ({ y, text })) }],
      scales: [{ name: "x", domain: [0, 1], range: "width" }, { name: "y", domain: [0, 1], range: "height" },
        { name: "colour", domain: [0, 1], range: { scheme: ["#dde2e6", "#56b4e9", "#0072b2", "#2b1055"] } }],
      legends: [{ fill: "colour", type: "gradient", direction: "horizontal", title: "busy, as a share of the call's time", titleLimit: 300, gradientLength: 300, format: ".0%" }],
      marks: [
        mark("rule", "cables", { ...place, x2: of("x", "x2"), y2: of("y", "y2"), stroke: colour, strokeWidth: { signal: `${cables.length > 300 ? 0.4 : 1} * (1 + 2 * datum.load)` }, tooltip: tip }),
        mark("rect", "tiles", { x: of("x", "x"), x2: of("x", "x2"), yc: of("y", "y"), height: { value: 16 }, fill: colour, tooltip: tip }),
        mark("symbol", "switches", { ...place, shape: { value: "square" }, size: { value: switches.length > 200 ? 12 : 50 }, fill: { value: "#44505c" }, tooltip: tip }),
        mark("text", "labels", { x: { value: -8 }, y: of("y", "y"), text: { field: "text" }, align: { value: "right" }, baseline: { value: "middle" } }),
      ],
    };
  }

  const config = {
    background: "white",
    axis: { gridColor: "#e8ebee", labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal" },
    legend: { orient: "bottom", direction: "horizontal", columnPadding: 14, labelFontSize: 12, labelLimit: 260, titleFontWeight: "normal" },
    text: { fontSize: 12 },
    title: { anchor: "start", fontSize: 13, limit: 900 },
  };
  const make = (tag, parent, text = "") => Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
  const bubble = Object.assign(make("div", document.body), { id: "tip", hidden: true });

  function showTip(handler, event, item, text) {
    bubble.hidden = !text;
    if (!text) return;
    bubble.textContent = text;
    bubble.style.left = `${Math.min(event.clientX + 14, innerWidth - bubble.offsetWidth - 20)}px`;
    bubble.style.top = `${event.clientY + 14}px`;
  }

  async function draw(figure) {
    figure.dataset.state = "drawing";
    const chart = JSON.parse(figure.querySelector("script").textContent);
    const spec = { plot, bars, grid, matrix, fabric }[chart.kind](chart);
    if (spec) {
      const parsed = vega.parse({ ...spec, title: chart.title, padding: 5 }, config);
      const view = new vega.View(parsed, { renderer: "svg", container: make("div", figure), tooltip: showTip, logLevel: vega.Warn });
      const caption = make("figcaption", figure);
      for (const type of ["svg", "png"]) {
        make("button", caption, `Save as ${type.toUpperCase()}`).onclick = async () => {
          const link = { href: await view.toImageURL(type, type === "png" ? 2 : 1), download: `${chart.title.replace(/\W+/g, "-")}.${type}` };
          Object.assign(document.createElement("a"), link).click();
        };
      }
      make("span", caption, chart.caption ?? "");
      await view.runAsync();
    }
    figure.dataset.state = "drawn";
  }

  const drawOpen = () => document.querySelectorAll(":is(header, .section[open]) figure:not([data-state])").forEach(draw);
  document.addEventListener("toggle", drawOpen, true);
  drawOpen();
})();
