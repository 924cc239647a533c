// Varies fonts, the color scheme and scroll bars, and replaces photographs. Each call undoes the previous one.
(() => {
  const { chance, between, pick, times } = pix2act.practice;
  // These keep their own `font-family` declaration, or inherit the new font if they have none.
  const OWN_FONT = "i, pre, code, [class*=icon], [data-icon-font]";
  const ICON_FONT_PATTERN = /awesome|icon|glyph|feather|material symbols/i;
  const FORM_CONTROL = "input, textarea, select";
  const MIN_PHOTO_SIZE = 72;
  const PHOTO_URL_PATTERN = /\.(jpe?g|png|webp|avif)\b/i;
  const sheet = pix2act.addStyle("");

  // `size-adjust` scales all text, whatever unit the page uses, and leaves the boxes' own sizes alone.
  let loadedFaces = [];
  const loadFont = async (sources) => {
    const sizeAdjust = `${chance(0.4) ? 100 : between(80, 125)}%`;
    const faces = sources.map(({ data, local }, index) => {
      const source = data ? Uint8Array.from(atob(data), (char) => char.charCodeAt(0)) : `local("${local}")`;
      return new FontFace("CorpusFont", source, { sizeAdjust, weight: index ? "550 1000" : "1 549" });
    });
    await Promise.allSettled(faces.map((face) => face.load())); // a system font may not be installed
    for (const face of loadedFaces) document.fonts.delete(face);
    loadedFaces = faces.filter((face) => face.status === "loaded");
    for (const face of loadedFaces) document.fonts.add(face);
  };

  // To be called before the page's fonts are first replaced.
  const markIconFonts = () => {
    const hasIconFont = (element) => ICON_FONT_PATTERN.test(getComputedStyle(element).fontFamily);
    for (const element of [...document.querySelectorAll("[class]")].filter(hasIconFont)) element.dataset.iconFont = "";
  };

  const varyStyle = async (font, variesTheme) => {
    const rules = [];
    if (font) {
      await loadFont(font);
      rules.push(`body, body :not(${OWN_FONT}) { font-family: CorpusFont, sans-serif !important }`);
      if (chance(0.2)) {
        rules.push(`body :not(${FORM_CONTROL}) { letter-spacing: ${between(-3, 8) / 100}em !important }`);
        rules.push(`${FORM_CONTROL} { letter-spacing: normal !important }`);
      }
    }
    rules.push(pick(["", "", "* { scrollbar-width: none }", "* { scrollbar-width: none }", "* { scrollbar-width: thin }"]));
    sheet.replaceSync(rules.join("\n"));
    if (!variesTheme) return;
    // A fixed white background would stay white under the dark mode's light text.
    const theme = chance(0.15) && !document.querySelector(".bg-white") ? "dark" : "light";
    document.documentElement.dataset.bsTheme = theme;
  };

  const createPicture = () => {
    const createColor = () => `hsl(${between(0, 359)} ${between(5, 60)}% ${between(25, 85)}%)`;
    const createCircle = () =>
      `<circle cx='${between(0, 99)}' cy='${between(0, 99)}' r='${between(8, 40)}' fill='${createColor()}'/>`;
    const shapes = `<rect width='100' height='100' fill='${createColor()}'/>${times(between(0, 3), createCircle).join("")}`;
    const svg = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100'>${shapes}</svg>`;
    return `url("data:image/svg+xml,${encodeURIComponent(svg)}") center / cover`;
  };

  // An <img> keeps its source, and so its size. Its content is moved out of its box to uncover the background.
  let photos = null; // a Map from each element to its original inline values
  const varyPhotos = (replacesPhotos) => {
    const isPhoto = (element) => PHOTO_URL_PATTERN.test(element.currentSrc ?? getComputedStyle(element).backgroundImage);
    const elements = photos ? [] : [...document.querySelectorAll("img, a, div, span, section, header")].filter(isPhoto);
    photos ??= new Map(elements.map((element) => [element, element.style.cssText]));
    const isLarge = (element) => Math.min(element.offsetWidth, element.offsetHeight) >= MIN_PHOTO_SIZE;
    const replacedPhotos = new Set(replacesPhotos ? [...photos.keys()].filter(isLarge) : []);
    for (const [element, originalCss] of photos) {
      const css = replacedPhotos.has(element) ? `background: ${createPicture()}; object-position: -99999px 0` : "";
      element.style.cssText = originalCss + css;
    }
  };

  Object.assign((pix2act.corpus ??= {}), { markIconFonts, varyStyle, varyPhotos });
})();
