// Browses a WebShop server inside one document: a link, a form or an option fetches its page, which takes the place of
// the one before. That is several times faster than a navigation. The pages' own scripts never run.
(() => {
  let stylesLoaded = Promise.resolve();
  let failure = null;
  let allowsAssets = false;

  const recordFailure = (reason) => void (failure ??= `the WebShop server at ${location.origin} ${reason}`);
  const settled = async (link) => {
    const event = await new Promise((resolve) => (link.onload = link.onerror = resolve));
    const url = URL.parse(link.href);
    if (event.type === "error" && link.isConnected && url?.origin === location.origin) {
      recordFailure(`failed to serve ${url.pathname}`);
      link.remove(); // so that the next page requests it again
    }
  };
  const sheetsOf = (page) => [...page.querySelectorAll("link[rel=stylesheet]")];
  const addresses = (links) => links.map((link) => link.getAttribute("href")).join();

  const show = (html, url) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const asset of allowsAssets ? [] : page.querySelectorAll("link[href], img[src]")) {
      const address = asset.getAttribute("href") ?? asset.getAttribute("src");
      if (URL.parse(address, url)?.origin !== location.origin) asset.remove();
    }
    const sheets = sheetsOf(page);
    if (addresses(sheets) !== addresses(sheetsOf(document))) {
      stylesLoaded = Promise.all(sheets.map(settled));
      document.head.replaceChildren(...sheets);
    }
    // The official page leaves this to a script. An option is chosen if choosing it leads to where we are.
    for (const radio of page.querySelectorAll("input[type=radio][data-url]")) {
      if (new URL(radio.dataset.url, url).href === url) radio.checked = true;
    }
    document.body.replaceWith(page.body);

    // As on a new page, Tab starts from the top.
    document.body.tabIndex = -1;
    document.body.focus({ preventScroll: true });
    document.body.blur();
    document.body.removeAttribute("tabindex");
    getSelection().removeAllRanges();
    scrollTo(0, 0);
  };

  // The request blocks, so that later input, such as a double click's second half, always meets the new page.
  const visit = (url, form = null) => {
    const request = new XMLHttpRequest();
    try {
      request.open(form ? form.method : "get", url, false);
      request.send(form && new URLSearchParams(new FormData(form)));
    } catch {
      recordFailure("did not answer");
      return null;
    }
    // The official server has no route for a query that contains a slash. That 404 is the result of the agent's action.
    const isUnroutableQuery = request.status === 404 && form?.elements.search_query?.value.includes("/");
    if (request.status >= 400 && !isUnroutableQuery) {
      recordFailure(`returned HTTP ${request.status} for ${new URL(request.responseURL).pathname}`);
    } else {
      show(request.responseText, request.responseURL);
    }
    return request.status;
  };

  const cancel = (event) => event.preventDefault();
  addEventListener("submit", (event) => {
    cancel(event);
    visit(event.target.action, event.target);
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    const url = link?.href ?? event.target.dataset.url;
    if (link) cancel(event);
    if (url) visit(url);
  });
  addEventListener("dragstart", cancel);
  addEventListener("invalid", cancel, true); // the browser's bubble fades by the real clock

  const ready = async () => {
    await stylesLoaded;
    if (failure) throw failure;
    await pix2act.imagesLoaded();
    await document.fonts.ready;
  };

  const instruction = () =>
    document.querySelector("#instruction-text")?.textContent.replace("Instruction:", "").replace(/\s+/g, " ").trim();

  // Once a document. From here on the browser itself refuses what `show` does not remove, such as a style's imports.
  const prepare = (outside, css) => {
    allowsAssets = outside;
    const assets = allowsAssets ? "*" : "'self'";
    const content = `default-src 'none'; connect-src 'self'; style-src ${assets} 'unsafe-inline'; font-src ${assets};
      img-src ${assets} data:`;
    document.head.replaceChildren(
      Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }),
    );
    pix2act.addStyle(css);
  };

  const begin = async (url) => {
    [failure, pix2act.clipboard] = [null, {}];
    const status = visit(url);
    if (status >= 400) return { status, instruction: null };
    await ready();
    return { status, instruction: instruction() ?? null };
  };

  pix2act.shop = { prepare, begin, instruction };
  pix2act.reward = async () => {
    await ready();
    const shown = document.querySelector("#reward pre");
    if (!shown) return null;
    const reward = Number.parseFloat(shown.textContent);
    if (!Number.isFinite(reward)) throw `the WebShop server at ${location.origin} returned a non-numeric reward`;
    return 2 * reward - 1;
  };
})();
