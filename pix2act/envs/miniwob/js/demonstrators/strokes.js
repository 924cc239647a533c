// Tasks that depend on the pointer's path during a drag. The cursor's position shows how far the stroke has got.
/* global arrayPoints, findStandardDev, findStandardDevs, properDirection, properlySized */
((advisor) => {
  const { one, query, quoted, centreOf, distance, buckets, nearest, bestBuckets, pointer } = advisor;
  const { click, beginDrag, endDrag, marking, teach } = advisor;
  const hover = pointer("hover");
  const submit = () => click(one("#area button"));
  const listBucketsNear = (point, radius) =>
    bestBuckets(
      (bucket) => -distance(bucket, point),
      Infinity,
      buckets.filter((bucket) => distance(bucket, point) <= radius),
    );

  // The page measures the distance from a stroke's sampled points to the top left corner of the dot's box.
  teach("draw-line", (cursor) => {
    const dot = one("#circ");
    const orientation = query().split(" ")[2];
    const [mainAxis, crossAxis] = orientation === "horizontal" ? ["x", "y"] : ["y", "x"];
    if (cursor.pressed) {
      const getLengthError = (bucket) => Math.abs(bucket[mainAxis] - cursor[mainAxis] - 30);
      const aligned = buckets.filter((bucket) => bucket[crossAxis] === cursor[crossAxis]);
      const ends = bestBuckets((bucket) => -getLengthError(bucket), 10, aligned);
      return marking(endDrag(ends), dot);
    }
    const corner = dot.getBBox();
    const isComplete =
      one("path") &&
      properDirection(orientation, findStandardDevs(arrayPoints)) === 1 &&
      arrayPoints.some(([x, y]) => distance({ x, y }, corner) < 10);
    if (isComplete) return marking(submit(), [dot, one("path")]);
    const centre = centreOf(dot);
    return marking(beginDrag(listBucketsNear({ x: centre.x - 4, y: centre.y - 4 }, 5.5)), dot);
  });

  // The stroke goes clockwise through four vertices, from the left of the dot and back. The page smooths it.
  const RADIUS = 24;
  const VERTEX_ANGLES = [2, 3, 0, 1].map((quarterTurns) => (quarterTurns * Math.PI) / 2);
  teach("draw-circle", (cursor) => {
    const [dot, path] = [one("#circ"), one("path")];
    const centre = centreOf(dot);
    const vertices = VERTEX_ANGLES.map((angle) => ({
      x: centre.x + RADIUS * Math.cos(angle),
      y: centre.y + RADIUS * Math.sin(angle),
    }));
    const getRadialError = (point) => Math.abs(distance(point, centre) - RADIUS);
    const listVertexBuckets = (vertex) =>
      bestBuckets((bucket) => -getRadialError(bucket) - distance(bucket, vertex) / 5, 1, listBucketsNear(vertex, 10));
    if (!cursor.pressed) {
      const isComplete = path && arrayPoints.length > 3 && properlySized() === 1 && findStandardDev(arrayPoints) < 4;
      return isComplete ? marking(submit(), path) : marking(beginDrag(listVertexBuckets(vertices[0])), dot);
    }
    if (!path || getRadialError(cursor) > 9) return marking(endDrag(listVertexBuckets(vertices[0])), dot);
    const nextIndex = (vertices.indexOf(nearest(cursor, vertices)) + 1) % vertices.length;
    return marking((nextIndex ? hover : endDrag)(listVertexBuckets(vertices[nextIndex])), dot);
  });

  // The cube turns only if time passes between a move and the release, so a stroke is press, hover, release.
  // A stroke turns it by about 70 degrees, which cannot skip a face. Faces 2 to 5 surround the vertical axis.
  const [STROKE_ORIGIN, STROKE_LENGTH] = [{ x: 48, y: 82 }, 65];
  teach("drag-cube", (cursor) => {
    const [activeFace, expectedNumber] = [one(".cube-image.active"), quoted()[0]];
    const isSolved = activeFace.textContent === expectedNumber;
    const origins = listBucketsNear(STROKE_ORIGIN, 7);
    if (!cursor.pressed) return marking(isSolved ? submit() : beginDrag(origins), activeFace);
    if (isSolved || distance(cursor, STROKE_ORIGIN) > 30) return marking(endDrag(origins), activeFace);
    const axis = /[16]/.test(activeFace.textContent + expectedNumber) ? "y" : "x";
    const end = { ...STROKE_ORIGIN, [axis]: STROKE_ORIGIN[axis] + STROKE_LENGTH };
    return marking(hover(listBucketsNear(end, 7)), activeFace);
  });
})(pix2act.advisor);
