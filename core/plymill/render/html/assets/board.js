// A board that shows positions and takes moves. It knows no rules: it is told the legal moves.
// A position is { cells, marks }: a letter or a dot for each cell from a8 to h1, and the last move's.
"use strict";

const cellOf = (square) => 8 * (8 - square[1]) + "abcdefgh".indexOf(square[0]);

// Castling is e1g1 in standard chess, and the king taking its rook in Chess960.
function routeOf(cells, uci, san) {
  const [from, to] = [cellOf(uci), cellOf(uci.slice(2))];
  if (!san.includes("O-O")) return { from, to };
  const corner = from - (from % 8);
  const [kingTo, rookTo, rookAt] = san.includes("O-O-O") ? [2, 3, 0] : [6, 5, 7];
  const rookFrom = cells[to].toLowerCase() === "r" ? to : corner + rookAt;
  return { from, to: corner + kingTo, rookFrom, rookTo: corner + rookTo };
}

function positionAfter(position, uci, san) {
  const cells = [...position.cells];
  const { from, to, rookFrom, rookTo } = routeOf(cells, uci, san);
  const [piece, rook] = [cells[from], cells[rookFrom]];
  const isEnPassant = piece.toLowerCase() === "p" && (to - from) % 8 && cells[to] === ".";
  if (isEnPassant) cells[from - (from % 8) + (to % 8)] = ".";
  cells[from] = ".";
  if (rook) [cells[rookFrom], cells[rookTo]] = [".", rook];
  cells[to] = (piece === "P" ? uci[4]?.toUpperCase() : uci[4]) ?? piece;
  return { cells: cells.join(""), marks: from === to ? [rookFrom, rookTo] : [from, to] };
}

// Returns buttons for the moves of a line that begins so many plies after White's first move.
function lineButtons({ uci, san }, plies) {
  return san.flatMap((name, index) => {
    const ply = plies + index;
    const number = ply % 2 && index ? "" : `${(ply >> 1) + 1}${ply % 2 ? "..." : "."}\u00a0`;
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: number + name });
    button.dataset.uci = uci[index];
    return [button, " "];
  });
}

// Returns the position after a line's first so many moves, and marks the last of them as current.
function stepInto(line, start, count) {
  const buttons = [...line.querySelectorAll("[data-uci]")];
  buttons.forEach((button, index) => (button.ariaCurrent = index === count - 1 ? "step" : null));
  return buttons.slice(0, count).reduce((at, move) => positionAfter(at, move.dataset.uci, move.textContent), start);
}

// Calls the action that a key stands for, unless the key is typed into a field.
function onKeys(keys, actions) {
  document.addEventListener("keydown", (event) => {
    const action = actions()?.[keys[event.key] ?? keys[event.key.toLowerCase()]];
    const field = event.target.closest("input, select, textarea");
    const leavesField = field?.matches(".entry") && (event.key === "Escape" || (!field.value && event.key.startsWith("Arrow")));
    if (!action || (field && !leavesField) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

class Board {
  #moves = [];
  #onMove;
  #picked = null;
  #drag = null;

  constructor(replay) {
    this.replay = replay;
    this.element = replay.querySelector(".board");
    this.cells = [...this.element.querySelectorAll("i")];
    this.promotions = replay.querySelector(".promotions");
    this.entry = replay.querySelector(".entry");
    this.element.addEventListener("pointerdown", (event) => this.#press(event));
    this.element.addEventListener("pointermove", (event) => this.#carry(event));
    this.element.addEventListener("pointerup", (event) => this.#release(this.#cellAt(event)));
    this.element.addEventListener("pointercancel", () => this.#release(-1));
    this.entry.addEventListener("input", () => this.entry.setCustomValidity(""));
    this.entry.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      // The move may pass the focus to a button, which the same key would then press.
      event.preventDefault();
      this.#readEntry();
    });
  }

  draw(position, { squares = [], arrows = [], sign, label = "" } = {}) {
    this.position = position;
    this.cells.forEach((cell, index) => {
      cell.dataset.piece = position.cells[index];
      cell.classList.toggle("marked", position.marks.includes(index));
      cell.toggleAttribute("data-framed", squares.includes(index));
      cell.replaceChildren();
    });
    if (sign) this.cells[position.marks[1]].append(sign.cloneNode(true));
    this.element.querySelector(".arrows").replaceChildren(...[...arrows].map((arrow) => arrow.cloneNode(true)));
    this.element.ariaLabel = `The board${label && ": "}${label}`;
    this.offer({});
  }

  // Takes one of the legal moves, given as { uci: san }, until the next position is drawn.
  offer(legal, onMove) {
    this.#moves = Object.entries(legal).map(([uci, san]) => ({ uci, san, ...routeOf(this.position.cells, uci, san) }));
    this.#onMove = onMove;
    this.element.classList.toggle("movable", this.#moves.length > 0);
    this.entry.readOnly = !this.#moves.length;
    this.entry.value = "";
    this.entry.setCustomValidity("");
    this.#pick(null);
  }

  // Does what may hide or disable the control that has the focus, which then goes to the verdict.
  keepFocus(change) {
    const focused = document.activeElement;
    change();
    const isLost = focused.disabled || !focused.checkVisibility();
    if (isLost && this.replay.contains(focused)) this.replay.querySelector(".verdict > :first-child").focus({ preventScroll: true });
  }

  // Scrolls as little as brings the board, the controls and the verdict on to the screen.
  reveal() {
    for (const part of [".verdict", ".table-top"]) this.replay.querySelector(part).scrollIntoView({ block: "nearest" });
  }

  // A king castles by going to its rook, or to its square where no plain move goes there too.
  #movesTo(cell) {
    const own = this.#moves.filter(({ from }) => from === this.#picked && cell !== from);
    const plain = own.filter(({ to, rookFrom }) => (rookFrom ?? to) === cell);
    return plain.length ? plain : own.filter(({ to }) => to === cell);
  }

  #pick(picked) {
    this.#picked = this.#moves.some(({ from }) => from === picked) ? picked : null;
    this.promotions.hidden = true;
    this.cells.forEach((cell, index) => {
      cell.classList.toggle("picked", index === this.#picked);
      cell.classList.toggle("target", this.#movesTo(index).length > 0);
    });
  }

  #cellAt({ clientX, clientY }) {
    return this.cells.indexOf(document.elementFromPoint(clientX, clientY)?.closest("i"));
  }

  #press(event) {
    if (event.button || !event.isPrimary || !this.#moves.length) return;
    const cell = this.#cellAt(event);
    // A move is made on release, so that the same touch cannot also choose a promotion.
    if (this.#movesTo(cell).length) return;
    const wasPicked = cell === this.#picked;
    this.#pick(cell);
    if (this.#picked === null) return;
    const piece = Object.assign(document.createElement("span"), { className: "dragged" });
    piece.dataset.piece = this.position.cells[cell];
    piece.style.width = piece.style.height = `${this.cells[cell].offsetWidth}px`;
    this.#drag = { piece, cell, wasPicked };
    this.element.setPointerCapture(event.pointerId);
  }

  #carry({ clientX, clientY }) {
    if (!this.#drag) return;
    const { piece, cell } = this.#drag;
    Object.assign(piece.style, { left: `${clientX}px`, top: `${clientY}px` });
    this.cells[cell].classList.add("lifted");
    if (!piece.isConnected) document.body.append(piece);
  }

  #release(cell) {
    const drag = this.#drag;
    this.#drag = null;
    drag?.piece.remove();
    this.cells[drag?.cell]?.classList.remove("lifted");
    const moves = this.#movesTo(cell);
    if (moves.length > 1) this.#askPromotion(moves);
    else if (moves.length) this.#onMove(moves[0].uci);
    else if (drag && (drag.wasPicked || cell !== drag.cell)) this.#pick(null);
  }

  #askPromotion(moves) {
    const isWhite = this.position.cells[this.#picked] === "P";
    for (const button of this.promotions.children) {
      button.dataset.piece = isWhite ? button.value.toUpperCase() : button.value;
      // A touch is followed by a click at the same place, where a button may be by then.
      let isPressed = false;
      button.onpointerdown = () => (isPressed = true);
      button.onclick = ({ detail }) => (isPressed || !detail) && this.#onMove(moves.find(({ uci }) => uci[4] === button.value).uci);
    }
    this.promotions.hidden = false;
    this.promotions.firstElementChild.focus({ preventScroll: true });
  }

  // Takes SAN or UCI. Case matters only where it tells a bishop from the b-pawn.
  #readEntry() {
    const bare = (text) => text.replace(/[\sx:=+#!?-]/g, "").replace(/0/g, "O");
    const typed = bare(this.entry.value.replace(/^\s*\d+\.+/, ""));
    if (!typed) return;
    const exact = this.#moves.filter(({ san }) => bare(san) === typed);
    const loose = this.#moves.filter(({ uci, san }) => [uci, bare(san).toLowerCase()].includes(typed.toLowerCase()));
    const moves = exact.length ? exact : loose;
    if (moves.length === 1) return this.#onMove(moves[0].uci);
    this.entry.setCustomValidity("That is not one legal move. Type it as a score sheet has it, or as in g1f3.");
    this.entry.reportValidity();
  }
}
