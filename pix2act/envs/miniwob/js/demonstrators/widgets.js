// Tasks won by setting a slider or a colour.
(({ one, all, query, boxOf, nearest, bucketsOn, click, doubleClick, endDrag, submit, key, marking, fill, teach }) => {
  // With the button down, the next move of the pointer would drag what it holds.
  const releasingFirst = (demonstrator) => (cursor) => {
    const onSubmit = document.elementFromPoint(cursor.x, cursor.y) === one("#subbtn");
    return cursor.pressed && !onSubmit ? endDrag(nearest(cursor)) : demonstrator();
  };

  // Colours are typed: the picker's grid is coarse, and would need the colour as hue, saturation and value.
  const channelsOf = (hex) =>
    (hex.length === 3 ? hex.replace(/./g, "$&$&") : hex).match(/../g).map((pair) => parseInt(pair, 16));

  const enterColour = (hex, isEntered) => {
    const field = one("#col");
    // The open picker covers Submit, and a click anywhere else closes it.
    if (isEntered(field)) return field.matches(".jscolor-active") ? click(one("#query")) : submit();
    return document.activeElement === field ? fill(field, hex) : doubleClick(field);
  };

  const namedColour = () => {
    const hex = ui_utils.colorNameToHex(query().split(" ")[1]).slice(1).toUpperCase();
    return enterColour(hex, (field) => field.value.toUpperCase() === hex);
  };

  // Three digits are as much as can be read off a swatch, and cost less than a point. One level off is let stand.
  const shownColour = () => {
    const wanted = one(".cc").style.backgroundColor.match(/\d+/g).map(Number);
    const hex = wanted
      .map((channel) =>
        Math.round(channel / 17)
          .toString(16)
          .toUpperCase(),
      )
      .join("");
    const isEntered = ({ value, defaultValue }) =>
      /^([\da-f]{3}){1,2}$/i.test(value) &&
      value.toLowerCase() !== defaultValue &&
      channelsOf(value).every((channel, index) => Math.abs(channel - wanted[index]) <= 26);
    return marking(enterColour(hex, isEntered), one(".cc"));
  };

  teach("use-colorwheel", releasingFirst(namedColour));
  teach("use-colorwheel-2", releasingFirst(shownColour));

  const handleOf = (slider) => slider.querySelector(".ui-slider-handle");
  const valueOf = (slider) => $(slider).slider("value");

  // The buckets whose click leaves the slider focused and within `slack` of `target`, the closest first.
  const landings = (slider, target, slack) => {
    const { min, max, orientation } = $(slider).slider("option");
    const [box, grips] = [boxOf(slider), bucketsOn(handleOf(slider))];
    const share = ({ x, y }) =>
      orientation === "vertical" ? 1 - (y - box.top) / box.height : (x - box.left) / box.width;
    const valueAt = (at) => (grips.includes(at) ? valueOf(slider) : min + share(at) * (max - min));
    const miss = (at) => Math.abs(valueAt(at) - target);
    const limit = Math.min(slack, Math.abs(valueOf(slider) - target)) + 0.45;
    const choices = [...new Set([...grips, ...bucketsOn(slider)])];
    return choices.filter((at) => miss(at) <= limit).sort((a, b) => miss(a) - miss(b));
  };

  // A click to come near, then arrow keys. They take over within `keyReach`, or where the handle hides the target.
  const setSliders = (sliders, targets, { slack, keyReach }) => {
    const wrong = sliders
      .map((slider, index) => ({
        slider,
        gap: targets[index] - valueOf(slider),
        clicks: landings(slider, targets[index], slack),
      }))
      .filter(({ gap }) => gap);
    if (!wrong.length) return submit();
    const focused = wrong.find(({ slider }) => handleOf(slider) === document.activeElement);
    if (focused && (Math.abs(focused.gap) <= keyReach || !focused.clicks.length)) {
      return marking(key(focused.gap > 0 ? "ArrowRight" : "ArrowLeft"), focused.slider.nextElementSibling);
    }
    const targetsToClick = wrong.flatMap(({ slider, clicks }) => (clicks.length ? clicks : handleOf(slider)));
    return marking(
      click(targetsToClick),
      wrong.map(({ slider }) => slider.nextElementSibling),
    );
  };

  const slide = (limits) =>
    releasingFirst(() => setSliders(all(".ui-slider"), query().match(/-?\d+/g).map(Number), limits));

  // This slider's range is not written anywhere, so a rough click is all that can be asked for.
  teach("use-slider", slide({ slack: 7, keyReach: 10 }));
  teach("use-slider-2", slide({ slack: 0, keyReach: 2 }));

  teach(
    "form-sequence",
    releasingFirst(() => {
      const [value, position] = query().match(/-?\d+/g).map(Number);
      if (valueOf(one("#slider")) !== value) return setSliders([one("#slider")], [value], { slack: 2, keyReach: 3 });
      return click(all("#area input").filter((box, index) => box.checked !== (index + 1 === position))) ?? submit();
    }),
  );
})(pix2act.advisor);
