// Tasks that change with time. Each step takes one second, and a hover is the action that only waits.
/* global buttonsPushed, currentTime, timeDelay */
(({ one, all, query, boxOf, centreOf, buckets, bucketsOn, bestBuckets, distance, pointer, click, marking, teach }) => {
  const hover = pointer("hover");

  teach("stock-market", () => {
    const priceLabel = one("#stock-price");
    const price = Number(priceLabel.textContent.slice(1));
    if (Number.isNaN(price)) return null; // the price series ends after 10 seconds
    const limit = Number(query().match(/\$(\d+\.\d+)/)[1]);
    return marking(price <= limit ? click(one("#buy")) : hover(priceLabel), priceLabel);
  });

  // The cursor encodes the countdown: it is in this corner 1 second before it is on TWO, and clicks 1 second later.
  const corner = buckets.filter(({ x, y }) => x > 120 && y > 25 && y < 45);
  const cornerBuckets = bestBuckets((bucket) => -distance(bucket, { x: 140, y: 36 }), Infinity, corner);
  teach("button-delay", (cursor) => {
    const [firstButton, secondButton] = [one("#subbtn"), one("#subbtn2")];
    if (!buttonsPushed.length) return click(firstButton);
    if (buttonsPushed[0] !== firstButton.id) return null;
    const elapsedSeconds = Math.round((Date.now() - currentTime) / 1000);
    const remainingSeconds = timeDelay - elapsedSeconds;
    const countdown = [bucketsOn(secondButton), cornerBuckets];
    const expectedBuckets = elapsedSeconds === 1 ? bucketsOn(firstButton) : countdown[remainingSeconds];
    // With the cursor anywhere else, the frame does not show the elapsed time.
    if (!expectedBuckets?.some((bucket) => distance(bucket, cursor) === 0)) return null;
    return remainingSeconds ? hover(countdown[remainingSeconds - 1]) : click(secondButton);
  });

  teach("chase-circle", () => hover(one("#circ")));

  teach("moving-items", () => {
    const area = one("#area_svg");
    const getCentreOffset = (circle) => Math.abs(centreOf(circle).x - centreOf(area).x);
    const isVisible = (circle) => getCentreOffset(circle) < (boxOf(area).width + boxOf(circle).width) / 2 - 2;
    const circles = all(".item").filter(isVisible);
    return click(circles.sort((a, b) => getCentreOffset(a) - getCentreOffset(b))) ?? hover(area);
  });
})(pix2act.advisor);
