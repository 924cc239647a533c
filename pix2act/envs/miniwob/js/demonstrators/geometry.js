// Tasks won by placing a point precisely, and then submitting it.
(({ one, all, centreOf, distance, bucketsOn, bestBuckets, click, marking, teach }) => {
  const SLACK = 0.02; // of reward: buckets this close to the best are as right
  const QUERY_HEIGHT = 50; // the pages draw a click at (x, y) at (x, y - 50) of the drawing

  const pointOf = (circle) => ({ x: circle.cx.baseVal.value, y: circle.cy.baseVal.value });
  const drawnAt = ({ x, y }) => ({ x, y: y - QUERY_HEIGHT });
  const shifted = ({ x, y }, by) => ({ x: x + by, y: y + by });
  const degrees = (a, vertex, b) => {
    const [toA, toB] = [distance(vertex, a), distance(vertex, b)];
    const cosine = (toA ** 2 + toB ** 2 - distance(a, b) ** 2) / (2 * toA * toB);
    return (Math.acos(Math.max(-1, Math.min(cosine, 1))) * 180) / Math.PI;
  };

  // Places the point, again if it is visibly off, and submits it once `rewardOf` it is `enough` or cannot be bettered.
  // With a `vertex`, a far bucket is taught before a near one, where a pixel's error would swing the angle more.
  const place = ({ rewardOf, enough, marks, vertex }) => {
    const rewardAt = (bucket) => rewardOf(drawnAt(bucket));
    const right = bestBuckets(rewardAt, SLACK, bucketsOn(one("#svg-grid"))).filter((bucket) => rewardAt(bucket) > 0);
    if (!right.length) return null;
    const placed = one("#blue-circle");
    if (placed && rewardOf(pointOf(placed)) >= Math.min(enough, rewardAt(right.at(-1)))) {
      return marking(click(one("#subbtn")), marks);
    }
    const safety = (bucket) => rewardAt(bucket) - (vertex ? 1 / distance(drawnAt(bucket), vertex) : 0);
    return marking(click(right.sort((a, b) => safety(b) - safety(a))), marks);
  };

  // The half-pixel shifts below are the pages' own: they measure from the corners of circles of unequal radii.
  teach("circle-center", () => {
    const circle = one(".black-circle");
    const [centre, { x, y }] = [shifted(pointOf(circle), 0.5), centreOf(circle)];
    const rewardOf = (point) => 1 - distance(point, centre) / circle.r.baseVal.value;
    return place({ rewardOf, enough: 0.88, marks: new DOMRect(x - 3, y - 3, 6, 6) });
  });

  teach("find-midpoint", () => {
    const ends = all(".black-circle");
    const [a, b] = ends.map(pointOf);
    const rewardOf = (point) => 1 - distance(point, { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }) / 30;
    return place({ rewardOf, enough: 0.88, marks: ends });
  });

  teach("bisect-angle", () => {
    const dots = [one(".init-blue"), ...all(".init-black")];
    const [vertex, a, b] = dots.map(pointOf);
    const whole = degrees(a, vertex, b);
    const rewardOf = (point) => 2 - (2 * Math.max(degrees(a, vertex, point), degrees(b, vertex, point))) / whole;
    return place({ rewardOf, enough: 0.92, marks: dots, vertex });
  });

  teach("right-angle", () => {
    const dots = [one("#init-blue"), one("#init-black")];
    const [vertex, end] = dots.map(pointOf);
    const rewardOf = (point) => 1 - Math.abs(degrees(end, vertex, shifted(point, 0.5)) - 90) / 90;
    return place({ rewardOf, enough: 0.95, marks: dots, vertex });
  });
})(pix2act.advisor);
