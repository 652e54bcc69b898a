(form => {
  // The page only looks up figures that are already worked out and rounded, and draws them.
  const data = JSON.parse(form.querySelector("script").textContent);
  const HEIGHT = 1000;  // a point at the top of a chart has this
  const COLOURS = ["#440154", "#31688e", "#1f9e89", "#b57600"], DASHES = ["", "7 3", "2 3", "9 3 2 3"];
  const places = data.sliders.map(slider => slider.start);
  let lastMoved = 0;

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  function shape(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  }

  // Each line has its `heights`, with null for a gap.
  function chart(title, across, labels, ticks, lines, marked) {
    const left = 48, right = 330, top = 26, bottom = 166;
    const x = place => left + 12 + (right - left - 24) * (labels.length > 1 ? place / (labels.length - 1) : 0.5);
    const y = height => bottom - (bottom - top) * height / HEIGHT;
    const svg = shape("svg", { viewBox: "0 0 340 204", role: "img", "aria-label": `Chart. ${title}, by ${across}.` });
    svg.append(shape("text", { x: 0, y: 13, class: "title" }, title));
    ticks.forEach((tick, place) => {
      const level = y(HEIGHT * place / (ticks.length - 1));
      svg.append(shape("path", { d: `M${left} ${level}H${right}`, stroke: "#ddd" }));
      svg.append(shape("text", { x: left - 4, y: level + 4, "text-anchor": "end" }, tick));
    });
    const widest = Math.max(...labels.map(label => String(label).length));
    const every = Math.ceil(labels.length * (7 * widest + 6) / (right - left));
    labels.forEach((label, place) => {
      if (place % every === 0) svg.append(shape("text", { x: x(place), y: bottom + 15, "text-anchor": "middle" }, label));
    });
    svg.append(shape("text", { x: (left + right) / 2, y: 200, "text-anchor": "middle" }, across));
    for (const { heights, ...style } of lines) {
      const steps = heights.map((height, place) =>
        height === null ? "" : `${heights[place - 1] == null ? "M" : "L"}${x(place)} ${y(height)}h0`);
      svg.append(shape("path", { d: steps.join(""), fill: "none", "stroke-linecap": "round", ...style }));
    }
    if (marked) svg.append(shape("circle", { cx: x(marked.place), cy: y(marked.height), r: 6, fill: "#12507f" }));
    return svg;
  }

  function bars(title, rows) {
    if (!rows.length) return "";
    const drawn = rows.flatMap(([label, text, height, isGood]) => {
      const bar = element("span", isGood ? "bar" : "bar bad");
      bar.style.width = `${100 * height / HEIGHT}%`;
      return [element("span", "label", label), element("span", "", bar), element("span", "value", text)];
    });
    return element("div", "", element("p", "title", title), element("div", "bars", ...drawn));
  }

  function resultOf(panel, chosen) {
    // Two samples of the same scene could differ by a point.
    if (panel.sliders.every(slider => chosen[slider] === data.sliders[slider].start)) return panel.as_written;
    let number = 0;
    for (const slider of panel.sliders) number = number * data.sliders[slider].labels.length + chosen[slider];
    return panel.results[number];
  }

  function scenePanel(panel) {
    const result = resultOf(panel, places);
    const along = panel.sliders.includes(lastMoved) ? lastMoved : panel.sliders[0];
    const slider = data.sliders[along];
    const heights = slider.labels.map((_, place) => resultOf(panel, { ...places, [along]: place }).height);
    const line = { heights, stroke: "#12507f", "stroke-width": 2 };
    const ticks = ["0%", "25%", "50%", "75%", "100%"];
    return [
      element("p", "answer", "It succeeds ", element("output", "", result.success), " of the time.",
        element("small", "", ` As written: ${panel.as_written.success}.`)),
      element("div", "views",
        chart("Chance of success", slider.title, slider.labels, ticks, [line], { place: places[along], height: result.height }),
        bars("How it ends", result.endings), bars("Out at the end", result.out)),
      element("p", "note", result.notes.join(" ")),
    ];
  }

  function rulesPanel(panel) {
    const result = resultOf(panel, places);
    const style = team => ({ stroke: COLOURS[team], "stroke-dasharray": DASHES[team], "stroke-width": 2 });
    const charts = panel.figures.map((figure, place) => chart(figure.title, "Score", panel.scores, figure.ticks, [
      ...panel.as_written.curves[place].map(heights => ({ heights, stroke: "#ccc", "stroke-width": 1.5 })),
      ...result.curves[place].map((heights, team) => ({ heights, ...style(team) })),
    ]));
    const key = team => shape("svg", { viewBox: "0 0 24 8", class: "key" }, shape("path", { d: "M0 4H24", ...style(team) }));
    const cell = (place, team) => {
      const now = result.texts[place][team], before = panel.as_written.texts[place][team];
      return element("td", "number", element("output", "", now), element("small", "", now === before ? "" : `was ${before}`));
    };
    const head = [element("th", "", `At score ${panel.score}`), ...panel.figures.map(each => element("th", "number", each.title))];
    const rows = panel.teams.map((name, team) =>
      element("tr", "", element("td", "", key(team), name), ...panel.figures.map((_, place) => cell(place, team))));
    return [
      element("div", "views", charts[0], element("table", "", element("tr", "", ...head), ...rows), ...charts.slice(1)),
      element("p", "note", "Grey lines are the rules as written."),
    ];
  }

  function linesToSend() {
    const moved = data.sliders
      .map((slider, number) => ({ ...slider, place: places[number] }))
      .filter(slider => slider.place !== slider.start);
    const lines = [];
    for (const file of new Set(moved.map(slider => slider.file))) {
      const own = moved.filter(slider => slider.file === file);
      lines.push(`# In ${file}:`);
      // What is under no heading must come first.
      for (const table of [...new Set(own.map(slider => slider.table))].sort()) {
        if (table) lines.push(`[${table}]`);
        lines.push(...own.filter(slider => slider.table === table).map(slider => slider.lines[slider.place]));
      }
    }
    return lines.join("\n");
  }

  const shown = data.sliders.map((slider, number) => {
    const input = Object.assign(document.createElement("input"), { type: "range", name: slider.key, max: slider.labels.length - 1 });
    input.value = slider.start;
    input.addEventListener("input", () => {
      places[number] = Number(input.value);
      lastMoved = number;
      show();
    });
    const value = element("b", "");
    const now = slider.lines[slider.start] && element("small", "", ` (as written: ${slider.labels[slider.start]})`);
    form.querySelector(".controls").append(element("label", "", element("span", "", `${slider.title}: `, value, now), input));
    return { input, value };
  });

  function show() {
    shown.forEach(({ input, value }, number) => {
      value.textContent = data.sliders[number].labels[places[number]];
      input.setAttribute("aria-valuetext", value.textContent);
    });
    form.querySelector(".panels").replaceChildren(...data.panels.map(panel => element("div", `panel of-${panel.kind}`,
      panel.kind === "scene" && data.panels.length === 1 ? "" : element("p", "title", panel.title),
      ...(panel.kind === "scene" ? scenePanel(panel) : rulesPanel(panel)),
      element("p", "note", panel.note))));
    const lines = linesToSend();
    form.querySelector("pre").textContent = lines;
    form.querySelector(".send").hidden = !lines;
  }

  form.hidden = false;
  show();
})(document.currentScript.previousElementSibling);
