// Steps through a game and its lines. Each ply's board and verdict are in the page already.
(() => {
  const KEYS = {
    ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", Escape: "leave",
    f: "flip", k: "moment", b: "better", l: "sequel", t: "try",
  };
  // Browsers refuse an address that changes as fast as a held key repeats.
  const ADDRESS_DELAY_MS = 200;
  const address = () => new URLSearchParams(location.hash.slice(1));
  let actions = null;
  let addressTimer;

  function remember(ply) {
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => {
      const place = address();
      place.set("ply", ply);
      history.replaceState(null, "", `#${place}`);
    }, ADDRESS_DELAY_MS);
  }

  const numbers = (text) => (text ? text.split(" ").map(Number) : []);
  const positionOf = ({ dataset }) => ({ cells: dataset.cells, marks: numbers(dataset.marks) });

  function replay(game) {
    if (!game.querySelector(".replay")) return null;
    const board = new Board(game.querySelector(".replay"));
    const steps = [...game.querySelectorAll(".step")];
    const last = steps.length - 1;
    const [sheet, gauge, panel] = [".scoresheet", ".gauge", ".trial"].map((name) => game.querySelector(name));
    let ply = 0;
    // The line that the board is in, and the key moment at which the reader is trying moves.
    let branch = null;
    let trial = null;

    function measure(win) {
      if (!gauge) return;
      gauge.ariaValueNow = win === "" ? null : Math.round(win);
      gauge.firstElementChild.style.height = `${win === "" ? 50 : win}%`;
    }

    function showFigures({ dataset }) {
      measure(dataset.win);
      const clocks = dataset.clocks?.split(" ") ?? [];
      game.querySelectorAll(".clock").forEach((clock, side) => (clock.textContent = clocks[side] ?? ""));
    }

    function setMode(mode) {
      board.keepFocus(() => {
        for (const tools of game.querySelectorAll("[data-while]")) tools.hidden = tools.dataset.while !== mode;
        panel.hidden = mode !== "trial";
        steps[ply].hidden = mode === "trial";
      });
    }

    // A key moment can be tried from the move before it too, while its answer is still unseen.
    const momentToTry = () => [ply, ply + 1].find((each) => steps[each]?.dataset.trial);

    function show(wanted) {
      branch?.line.querySelector("[aria-current]")?.removeAttribute("aria-current");
      branch = trial = null;
      const next = Math.min(Math.max(wanted, 0), last);
      if (next !== ply) board.keepFocus(() => (steps[ply].hidden = true));
      ply = next;
      const step = steps[ply];
      setMode("game");
      board.draw(positionOf(step), {
        squares: numbers(step.dataset.squares),
        arrows: step.querySelectorAll(".arrows g"),
        sign: step.querySelector(".sign"),
        label: step.querySelector("strong").textContent,
      });
      showFigures(step);
      const offer = game.querySelector("[data-while=game] [data-do=try]");
      offer.hidden = !momentToTry();
      offer.textContent = momentToTry() === ply ? "Try it yourself" : "Try the next move";
      sheet.querySelector("[aria-current]")?.removeAttribute("aria-current");
      const move = sheet.querySelector(`[data-ply="${ply}"]`);
      move?.setAttribute("aria-current", "step");
      sheet.scrollTop = move ? move.offsetTop - (sheet.clientHeight - move.offsetHeight) / 2 : 0;
      for (const end of ["x1", "x2"]) game.querySelector(".cursor")?.setAttribute(end, `${(100 * ply) / last}%`);
      for (const field of game.querySelectorAll("input[name=ply]")) field.value = ply;
      for (const link of game.querySelectorAll("a[data-keeps-ply]")) link.hash = `ply=${ply}`;
    }

    function go(wanted) {
      show(wanted);
      remember(ply);
    }

    // Shows a line after so many of its moves. Stepping back past its start leaves it.
    function enter(line, wanted) {
      const moves = line?.querySelectorAll("[data-uci]");
      if (!moves?.length) return;
      if (trial && wanted <= 0) return pose();
      if (!trial) show(ply);
      const from = steps[line.dataset.kind === "allows" ? ply : ply - 1];
      if (wanted < (from === steps[ply] ? 1 : 0)) return;
      const count = Math.min(wanted, moves.length);
      const squares = count === Number(line.dataset.point) + 1 ? numbers(line.dataset.squares) : [];
      board.draw(stepInto(line, positionOf(from), count), { squares, label: moves[count - 1]?.textContent });
      branch = { line, count };
      if (trial) return;
      setMode("line");
      showFigures(from);
    }

    function pose() {
      const moment = momentToTry();
      if (!moment) return;
      go(moment);
      const { dataset } = steps[ply];
      const moves = steps.slice(1, ply).map((step) => step.dataset.played);
      trial = new Trial(panel, JSON.parse(dataset.trial), dataset.played, moves, game.dataset);
      setMode("trial");
      game.querySelector("[data-do=reveal]").hidden = !trial.best;
      board.draw(positionOf(steps[ply - 1]), { label: "your move" });
      showFigures(steps[ply - 1]);
      board.offer(trial.legal, attempt);
      if (matchMedia("(pointer: fine)").matches) board.entry.focus({ preventScroll: true });
    }

    async function attempt(uci) {
      const asked = trial;
      const answered = trial.play(uci);
      enter(trial.line, 1);
      const win = await answered;
      if (asked !== trial || win === undefined) return;
      enter(trial.line, 1);
      measure(win);
    }

    const moments = steps.flatMap((step, index) => ("key" in step.dataset ? [index] : []));
    const does = {
      first: () => go(0),
      back: () => (branch ? enter(branch.line, branch.count - 1) : go(ply - 1)),
      forward: () => (branch ? enter(branch.line, branch.count + 1) : go(trial ? ply : ply + 1)),
      last: () => go(last),
      leave: () => show(ply),
      moment: () => go(moments.find((each) => each > ply) ?? moments[0] ?? ply),
      better: () => trial || enter(steps[ply].querySelector("[data-kind=best]"), 1),
      sequel: () => trial || enter(steps[ply].querySelector(".line:not([data-kind=best])"), 1),
      try: pose,
      reveal() {
        pose();
        attempt(trial.best);
      },
      flip: () => game.querySelectorAll(".board").forEach((each) => each.classList.toggle("flipped")),
      follow: () => show(parseInt(address().get("ply")) || 0),
    };
    game.addEventListener("click", (event) => {
      const target = event.target.closest("[data-do], [data-ply], [data-uci]");
      const graph = event.target.closest(".graphs figure > svg");
      if (target) {
        const line = target.closest(".line");
        if (target.dataset.ply) go(Number(target.dataset.ply));
        if (target.dataset.do) does[target.dataset.do]();
        if (line) enter(line, [...line.querySelectorAll("[data-uci]")].indexOf(target) + 1);
        if (!target.closest(".scoresheet, .graphs")) board.reveal();
      } else if (graph) {
        const box = graph.getBoundingClientRect();
        go(Math.round((last * (event.clientX - box.left)) / box.width));
      }
    });
    does.follow();
    if (ply) board.reveal();
    return does;
  }

  // A file of several games shows its list, or the game that the address names.
  function open() {
    clearTimeout(addressTimer);
    const chosen = document.getElementById("chosen");
    if (!chosen) return actions?.follow();
    const template = document.getElementById(`game-${address().get("game")}`);
    chosen.hidden = !template;
    document.getElementById("list").hidden = Boolean(template);
    chosen.lastElementChild.replaceChildren(template?.content.cloneNode(true) ?? "");
    actions = template && replay(chosen.querySelector(".game"));
    if (template) {
      chosen.querySelector("h1").focus();
      scrollTo(0, 0);
    }
  }

  onKeys(KEYS, () => actions);
  addEventListener("hashchange", open);
  const only = document.querySelector(".game");
  if (only) actions = replay(only);
  else open();
})();
