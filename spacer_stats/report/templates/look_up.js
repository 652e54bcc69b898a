(form => {
  // The page only reads out figures that the exact engine has already worked out and rounded.
  const data = JSON.parse(form.querySelector("script").textContent);
  const titles = {
    action: "Action", score: "Score", helpers: "Helpers", helper_score: "Their score",
    difficulty: "Difficulty", opponent: "Opponent's score",
  };
  const selects = {}, chosen = {};
  for (const [name, title] of Object.entries(titles)) {
    const label = document.createElement("label");
    selects[name] = Object.assign(document.createElement("select"), { name });
    label.append(title, selects[name]);
    form.querySelector("output").before(label);
  }

  function offer(name, labels, usual) {
    const select = selects[name], wanted = labels.includes(chosen[name]) ? chosen[name] : usual;
    select.replaceChildren(...labels.map(label => new Option(label, label, false, label === wanted)));
    select.parentNode.hidden = labels.length === 0;
    return Math.max(select.selectedIndex, 0);
  }

  function show() {
    const action = data.actions[offer("action", data.actions.map(each => each.title))];
    const score = offer("score", data.scores, data.usual_score);
    const count = offer("helpers", action.helper_counts);
    const kind = offer("helper_score", count ? action.helper_scores : []);
    const difficulty = offer("difficulty", action.difficulties, action.usual);
    const opponent = offer("opponent", action.opponents, action.usual);
    const curve = action.curves[[action.rolls_as[score], count, kind, opponent].join(" ")];
    const chances = curve === undefined ? null : data.curves[curve][difficulty].split(" ");
    form.querySelector("output").textContent = chances
      ? action.figures.map((title, place) => `${title}: ${chances[place]}`).join("\n")
      : "The rules do not let that score help.";
    form.querySelector(".note").textContent = action.note;
  }

  form.addEventListener("change", event => {
    chosen[event.target.name] = event.target.value;
    show();
  });
  form.hidden = false;
  show();
})(document.currentScript.previousElementSibling);
