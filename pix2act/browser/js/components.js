// A page's elements as they are drawn: a component shows its shadow root, and its own children where that has slots.
(() => {
  const hostOf = (root) => (root?.nodeType === Node.DOCUMENT_FRAGMENT_NODE ? root.host : null);
  const outerOf = (element) => element.assignedSlot ?? element.parentElement ?? hostOf(element.parentNode);
  const isDrawnIn = (element, box) => Boolean(element) && (element === box || isDrawnIn(outerOf(element), box));
  const nodesDrawnIn = (element) =>
    [...(element.shadowRoot ?? element).childNodes].flatMap((node) => node.assignedNodes?.({ flatten: true }) ?? node);

  // Over a component's own text the first hit is the component, and the part that shows the text comes after it.
  const innermostAt = (x, y, element = document.elementFromPoint(x, y)) => {
    const inner = element?.shadowRoot?.elementsFromPoint(x, y).find((hit) => isDrawnIn(outerOf(hit), element));
    return inner ? innermostAt(x, y, inner) : element;
  };

  // The origin and scale of an iframe's viewport, in the coordinates of the document that embeds it.
  const getIframeTransform = (iframe) => {
    const [box, style] = [iframe.getBoundingClientRect(), getComputedStyle(iframe)];
    const scale = Math.abs(box.width - iframe.offsetWidth) < 1 ? 1 : box.width / iframe.offsetWidth;
    const left = box.left + scale * (iframe.clientLeft + parseFloat(style.paddingLeft));
    return { left, top: box.top + scale * (iframe.clientTop + parseFloat(style.paddingTop)), scale };
  };
  const mapPointIntoIframe = (iframe, { x, y }) => {
    const { left, top, scale } = getIframeTransform(iframe);
    return { x: (x - left) / scale, y: (y - top) / scale };
  };
  const mapBoxOutOfIframe = (iframe, { x, y, width, height }) => {
    const { left, top, scale } = getIframeTransform(iframe);
    return new DOMRect(left + scale * x, top + scale * y, scale * width, scale * height);
  };

  // Converts `box` from the coordinates of `owner`, a document in nested same-origin iframes, to this document's.
  const mapBoxFromDocument = (owner, box) => {
    const iframe = owner && owner !== document && owner.defaultView.frameElement;
    return iframe ? mapBoxFromDocument(iframe.ownerDocument, mapBoxOutOfIframe(iframe, box)) : box;
  };

  // Returns {element, x, y} for the hit in `owner`, and then for the hit in each same-origin iframe under the point.
  const hitTest = ({ x, y }, owner = document) => {
    const element = innermostAt(x, y, owner.elementFromPoint(x, y));
    const inner = element?.contentDocument;
    return [{ element, x, y }, ...(inner ? hitTest(mapPointIntoIframe(element, { x, y }), inner) : [])];
  };
  const isCrossOriginIframe = (element) => Boolean(element?.contentWindow) && !element.contentDocument;

  Object.assign(pix2act, { outerOf, isDrawnIn, nodesDrawnIn, innermostAt, hitTest, isCrossOriginIframe });
  Object.assign(pix2act, { mapPointIntoIframe, mapBoxOutOfIframe, mapBoxFromDocument });
})();
