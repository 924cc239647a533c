// Tasks played on a board.
(({ one, all, quoted, click, teach }) => {
  teach("number-checkboxes", () => {
    const wanted = PATTERNS[quoted()[0]].flat(); // the page's table of the example pictures
    const wrong = all("#checkboxes input").filter((box, index) => box.checked !== Boolean(wanted[index]));
    return click(wrong.length ? wrong : one("#subbtn"));
  });

  // A board is nine characters in reading order, each "x", "o" or ".".
  const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"].map((line) => [...line]);
  const CENTRE_THEN_CORNERS = [4, 0, 2, 6, 8, 1, 3, 5, 7];
  const [WIN, DRAW, LOSS] = [1, -0.5, -0.75];
  const CARELESS = 0.55; // how often the opponent moves at random, although it could win or block
  const HASTE = 0.999; // a discount, so that a win now comes before a sure win later
  const SLACK = 0.01;

  const free = (board) => CENTRE_THEN_CORNERS.filter((cell) => board[cell] === ".");
  const played = (board, cell, piece) => board.slice(0, cell) + piece + board.slice(cell + 1);
  const hasWon = (board, piece) => LINES.some((line) => line.every((cell) => board[cell] === piece));
  const finishing = (board, piece) => free(board).find((cell) => hasWon(played(board, cell, piece), piece));
  const outcome = (board) => (hasWon(board, "x") ? WIN : hasWon(board, "o") ? LOSS : board.includes(".") ? null : DRAW);

  // The expected reward with X to move, and of one such move.
  const values = new Map();
  const boardValue = (board) => {
    if (!values.has(board)) {
      values.set(board, outcome(board) ?? HASTE * Math.max(...free(board).map((cell) => moveValue(board, cell))));
    }
    return values.get(board);
  };
  const moveValue = (before, move) => {
    const board = played(before, move, "x");
    if (outcome(board) !== null) return outcome(board);
    const after = (reply) => boardValue(played(board, reply, "o"));
    const atRandom = free(board).reduce((sum, reply) => sum + after(reply), 0) / free(board).length;
    const careful = finishing(board, "o") ?? finishing(board, "x");
    return careful === undefined ? atRandom : CARELESS * atRandom + (1 - CARELESS) * after(careful);
  };

  teach("tic-tac-toe", () => {
    const cells = all(".ttt-row span");
    const board = cells.map((cell) => cell.className.replace("mark-", "") || ".").join("");
    const moves = free(board).map((cell) => ({ cell, value: moveValue(board, cell) }));
    moves.sort((a, b) => b.value.toFixed(6) - a.value.toFixed(6)); // rounding keeps equal moves in their order
    return click(moves.filter(({ value }) => value >= moves[0].value - SLACK).map(({ cell }) => cells[cell]));
  });
})(pix2act.advisor);
