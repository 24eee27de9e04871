// Steps through a game. Each ply's board and verdict are in the page already.
(() => {
  "use strict";

  const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last", f: "flip", k: "moment" };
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

  function draw(board, step) {
    const cells = board.querySelectorAll("i");
    const marks = step.dataset.marks.split(" ");
    cells.forEach((cell, index) => {
      cell.dataset.piece = step.dataset.cells[index];
      cell.classList.toggle("marked", marks.includes(String(index)));
      cell.replaceChildren();
    });
    const sign = step.querySelector(".sign");
    if (sign) cells[marks[1]].append(sign.cloneNode(true));
    const arrows = [...step.querySelectorAll(".arrows g")].map((arrow) => arrow.cloneNode(true));
    board.querySelector(".arrows").replaceChildren(...arrows);
    board.setAttribute("aria-label", `The board: ${step.querySelector("strong").textContent}`);
  }

  function replay(game) {
    const board = game.querySelector(".table-top .board");
    if (!board) return null;
    const steps = [...game.querySelectorAll(".step")];
    const last = steps.length - 1;
    const sheet = game.querySelector(".scoresheet");
    const graph = game.querySelector(".graph > svg");
    let ply = 0;

    function show(wanted) {
      steps[ply].hidden = true;
      ply = Math.min(Math.max(wanted, 0), last);
      steps[ply].hidden = false;
      draw(board, steps[ply]);
      sheet.querySelector("[aria-current]")?.removeAttribute("aria-current");
      const move = sheet.querySelector(`[data-ply="${ply}"]`);
      move?.setAttribute("aria-current", "step");
      sheet.scrollTop = move ? move.offsetTop - (sheet.clientHeight - move.offsetHeight) / 2 : 0;
      for (const end of ["x1", "x2"]) graph?.querySelector(".cursor").setAttribute(end, `${(100 * ply) / last}%`);
      for (const field of game.querySelectorAll("input[name=ply]")) field.value = ply;
      for (const link of game.querySelectorAll("a[data-keeps-ply]")) link.hash = `ply=${ply}`;
    }

    function go(wanted) {
      show(wanted);
      remember(ply);
    }

    const moments = steps.flatMap((step, index) => ("key" in step.dataset ? [index] : []));
    const does = {
      first: () => go(0),
      back: () => go(ply - 1),
      forward: () => go(ply + 1),
      last: () => go(last),
      moment: () => go(moments.find((each) => each > ply) ?? moments[0] ?? ply),
      flip: () => game.querySelectorAll(".board").forEach((each) => each.classList.toggle("flipped")),
      follow: () => show(parseInt(address().get("ply")) || 0),
    };
    game.addEventListener("click", (event) => {
      const target = event.target.closest("[data-do], [data-ply]");
      if (target?.dataset.do) {
        does[target.dataset.do]();
      } else if (target) {
        go(Number(target.dataset.ply));
        if (target.closest(".moment")) board.parentElement.scrollIntoView({ block: "nearest" });
      } else if (graph?.contains(event.target)) {
        const box = graph.getBoundingClientRect();
        go(Math.round((last * (event.clientX - box.left)) / box.width));
      }
    });
    does.follow();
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

  document.addEventListener("keydown", (event) => {
    const action = actions?.[KEYS[event.key] ?? KEYS[event.key.toLowerCase()]];
    const isTyping = event.target.closest("input, select, textarea");
    if (!action || isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  addEventListener("hashchange", open);
  const only = document.querySelector(".game");
  if (only) actions = replay(only);
  else open();
})();
