// "Try it yourself": judges a move at a key moment, by the record or else by the server's engine.
class Trial {
  // In points of winning chance. Searches of different depths differ by nearly as much.
  static NOTICEABLE = 5;
  static WAIT_SECONDS = 30;
  static LINE_PLIES = 8;

  // The facts are a `Trial` of variations.py. The engine is the start of a request, if there is a server.
  constructor(panel, facts, played, earlierMoves, { engine, letters }) {
    Object.assign(this, facts, { panel, played, earlierMoves, engine: engine && JSON.parse(engine) });
    this.local = (san) => san.replace(/[KQRBN]/g, (letter) => letters.split(" ")["KQRBN".indexOf(letter)]);
    for (const uci in this.legal) this.legal[uci] = this.local(this.legal[uci]);
    for (const answer of Object.values(this.answers)) answer.san = answer.san.map(this.local);
    this.line = document.createElement("p");
    this.line.className = "line";
    panel.querySelector(".line").replaceWith(this.line);
    this.sign = this.plies % 2 ? -1 : 1;
    panel.querySelector("strong").textContent = `Move ${(this.plies >> 1) + 1}: ${this.sign > 0 ? "White" : "Black"} to play`;
    this.#say("Make your move on the board, or type it.", "muted");
  }

  // Shows the move at once and its answer when that comes, and returns White's chances after it.
  async play(uci) {
    const san = this.legal[uci];
    this.#showLine({ uci: [uci], san: [san] });
    let answer = this.answers[uci];
    if (san.endsWith("#")) answer = { text: "", win: 50 + 50 * this.sign, uci: [uci], san: [san] };
    if (!answer && !this.engine) return this.#say(`${san} is not the engine’s choice. Only the server’s page can say how good it is.`);
    // The game's own move lacks a reply where the evaluations came from a file.
    if (!answer || (this.engine && answer.san.length === 1 && !san.endsWith("#"))) {
      this.#say("The engine is thinking…", "muted");
      try {
        answer = await this.#ask(uci);
      } catch (error) {
        return this.#say(error.message, "wrong");
      }
    }
    this.#showLine(answer);
    this.#say(...this.#judge(uci, answer), answer.text);
    return answer.win;
  }

  #judge(uci, { win, text }) {
    const san = this.legal[uci];
    const loss = Math.round(this.sign * (this.win - win));
    const mates = (value) => value.startsWith(this.sign > 0 ? "M" : "-M");
    if (san.endsWith("#")) return [`${san} is checkmate.`, "right"];
    if (uci === this.best) return [`${san} is the best move.`, "right"];
    if (uci === this.played) return [`${san} is the game’s move. The best move gives ${this.text}.`, ""];
    if (loss < Trial.NOTICEABLE && mates(this.text) && !mates(text)) return [`${san} still wins, but there is a mate.`, ""];
    if (loss < Trial.NOTICEABLE) return [`${san} is about as good as the best move (${this.text}).`, "right"];
    const game = this.answers[this.played];
    const gain = game && this.sign * (win - game.win);
    const words = Math.abs(gain) < Trial.NOTICEABLE ? "about the same as" : gain > 0 ? "better than" : "worse than";
    const comparison = game ? ` That is ${words} the game’s ${game.san[0]}.` : "";
    return [`${san} costs ${loss} points of winning chance.${comparison}`, "wrong"];
  }

  async #ask(uci) {
    const body = JSON.stringify({ ...this.engine, moves: [...this.earlierMoves, uci] });
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const report = await fetch(`/v1/positions?wait=${Trial.WAIT_SECONDS}`, request).then((reply) => reply.json()).catch(() => ({}));
    // The page leads to the login, and back to this move.
    if (report.status === 401) location.reload();
    if (report.id) fetch(`/v1/positions/${report.id}`, { method: "DELETE" }).catch(() => {});
    if (report.status !== "done") throw new Error(report.detail ?? report.error?.message ?? report.stalled ?? "The engine did not answer. Try again.");
    // A checkmate is never asked about.
    const reply = report.game_over ? { text: "Draw", win: 50, uci: [], san: [] } : report.lines[0];
    return { ...reply, uci: [uci, ...reply.uci], san: [this.legal[uci], ...reply.san.map(this.local)].slice(0, Trial.LINE_PLIES) };
  }

  #showLine(answer) {
    const moves = document.createElement("span");
    moves.append(...lineButtons(answer, this.plies));
    this.line.replaceChildren(moves);
  }

  #say(text, className = "", evaluation = "") {
    // A later trial may have the panel by now.
    if (!this.line.isConnected) return;
    Object.assign(this.panel.querySelector(".answer"), { textContent: text, className: `answer ${className}` });
    this.panel.querySelector(".eval").textContent = evaluation;
  }
}
