// Tasks won by recognising or counting shapes.
(({ one, all, query, boxOf, click, endDrag, marking, teach }) => {
  const SHAPE_OF_TAG = { circle: "circle", rect: "rectangle", polygon: "triangle" };
  const figures = () => all("#area_svg > *");
  const nameOf = (figure) => SHAPE_OF_TAG[figure.tagName] ?? figure.textContent;
  const kindOf = (figure) => (figure.tagName !== "text" ? "shape" : /\d/.test(figure.textContent) ? "digit" : "letter");
  const pixelsOf = (figure) => parseFloat(figure.getAttribute("font-size") ?? boxOf(figure).width);
  const sizeOf = (figure) => (pixelsOf(figure) > 15 ? "large" : "small");

  // The figures that every word of a description such as "small red letter" is true of.
  const described = (description) =>
    figures().filter((figure) => {
      const words = ["item", sizeOf(figure), figure.getAttribute("fill"), kindOf(figure), nameOf(figure)];
      return description.split(" ").every((word) => words.includes(word));
    });
  const numbered = (number) => all("#area button").find((button) => button.textContent === String(number));

  teach("click-shape", (cursor) => {
    if (cursor.pressed) return endDrag(one("#query")); // letting go on another figure would click the background
    const widestFirst = (a, b) => boxOf(b).width - boxOf(a).width;
    return click(described(query().match(/^Click on a (.+)/)[1]).sort(widestFirst));
  });

  teach("count-shape", () => {
    const counted = described(query().match(/^How many (.+)s are there/)[1]);
    return marking(click(numbered(counted.length)), counted);
  });

  teach("identify-shape", () => {
    const [figure] = figures();
    return click(one(`#area button[data-type=${SHAPE_OF_TAG[figure.tagName] ?? kindOf(figure)}]`));
  });

  teach("grid-coordinate", () => click(document.getElementById(query().match(/\(.+\)/)[0])));

  // The canvas keeps the polygon's path and rotation, so each possible set of corners can be tried against it.
  teach("count-sides", () => {
    const JUST_INSIDE_CORNER = 34.5;
    const context = one("#c").getContext("2d");
    const cornersOf = (sides) =>
      Array.from({ length: sides }, (_, index) => {
        const turn = (2 * Math.PI * index) / sides;
        const [x, y] = [Math.cos(turn), Math.sin(turn)].map((part) => part * JUST_INSIDE_CORNER);
        return context.getTransform().transformPoint({ x, y });
      });
    // Most sides first: a triangle's corners are also a hexagon's.
    const corners = [7, 6, 5, 4, 3].map(cornersOf).find((set) => set.every(({ x, y }) => context.isPointInPath(x, y)));
    const { left, top } = boxOf(context.canvas);
    const marks = corners.map(({ x, y }) => new DOMRect(left + x - 3, top + y - 3, 6, 6));
    return marking(click(numbered(corners.length)), marks);
  });
})(pix2act.advisor);
