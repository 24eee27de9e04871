// Poses puzzles on a board. Each one's solution and legal moves are in the page already.
(() => {
  const KEYS = { ArrowLeft: "back", ArrowRight: "forward", n: "next" };
  // Long enough to see a move before it is answered, or taken back.
  const PAUSE_MS = 500;
  const replay = document.querySelector(".puzzles");
  if (!replay) return;
  const board = new Board(replay);
  const cards = [...replay.querySelectorAll(".step")];
  const tabs = [...replay.querySelectorAll(".puzzle-list button")];
  // The plies that have been played, and those of them that the board shows.
  let number = 0, puzzle, played, shown, isClean, timer;
  const part = (selector) => cards[number].querySelector(selector);
  const isOver = () => played === puzzle.uci.length;

  function say(text, className = "") {
    Object.assign(part(".answer"), { textContent: text, className: `answer ${className}` });
  }

  function show(count, squares = []) {
    clearTimeout(timer);
    shown = Math.min(Math.max(count, 0), played);
    board.draw(stepInto(part(".line"), puzzle, shown), { squares, label: part("strong").textContent });
    if (shown < played || isOver()) return;
    if (played % 2) timer = setTimeout(advance, PAUSE_MS, played + 1);
    else board.offer(puzzle.legal[played / 2], answer);
  }

  function advance(count) {
    played = count;
    const moves = document.createElement("span");
    moves.append(...lineButtons({ uci: puzzle.uci, san: puzzle.san.slice(0, played) }, puzzle.plies));
    part(".line").replaceChildren(moves);
    part(".facts").hidden = !isOver();
    const isInTools = document.activeElement.closest(".tools");
    for (const button of replay.querySelectorAll(".tools button")) button.disabled = isOver();
    if (isOver() && isInTools) replay.querySelector("[data-do=next]").focus({ preventScroll: true });
    if (isOver()) tabs[number].className = isClean ? "right" : "wrong";
    show(played);
  }

  function answer(uci) {
    const san = puzzle.legal[played / 2][uci];
    if (san.endsWith("#")) {
      puzzle.uci.splice(played, Infinity, uci);
      puzzle.san.splice(played, Infinity, san);
    }
    if (uci === puzzle.uci[played]) {
      advance(played + 1);
      return say(isOver() ? "Solved." : `${san} is right. Go on.`, "right");
    }
    isClean = false;
    say(`${san} is ${!played && uci === puzzle.played ? "the game’s error" : "not the move"}. Try again.`, "wrong");
    board.draw(positionAfter(board.position, uci, san));
    timer = setTimeout(show, PAUSE_MS, played);
  }

  function pose(wanted) {
    cards[number].hidden = true;
    number = wanted;
    cards[number].hidden = false;
    tabs.forEach((tab, index) => (tab.ariaCurrent = index === number ? "step" : null));
    puzzle = JSON.parse(cards[number].dataset.play);
    isClean = true;
    board.element.classList.toggle("flipped", puzzle.isBlack);
    history.replaceState(null, "", `#puzzle=${cards[number].dataset.id}`);
    say("Your move.", "muted");
    advance(0);
  }

  const does = {
    back: () => show(shown - 1),
    forward: () => show(shown + 1),
    next: () => pose((number + 1) % cards.length),
    hint() {
      isClean = false;
      advance(played + (played % 2));
      show(played, [cellOf(puzzle.uci[played])]);
      say(`Move the piece on ${puzzle.uci[played].slice(0, 2)}.`);
    },
    solve() {
      const next = played + 1;
      isClean = false;
      advance(puzzle.uci.length);
      show(next);
      say("This is the solution.");
    },
  };
  replay.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    if (button.dataset.do) does[button.dataset.do]();
    else if (button.dataset.uci) show([...button.parentElement.children].indexOf(button) + 1);
    else if (tabs.includes(button)) pose(Number(button.value));
    board.reveal();
  });
  onKeys(KEYS, () => does);
  pose(Math.max(cards.findIndex((card) => location.hash === `#puzzle=${card.dataset.id}`), 0));
  board.reveal();
})();
