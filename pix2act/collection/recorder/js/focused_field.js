// Called on the focused element. Returns null unless it edits text.
function readField() {
  const TEXT_TYPES = ["text", "search", "email", "url", "tel", "number", "password"];
  if (this.isContentEditable) return { text: this.innerText.replace(/\n$/, ""), selection: null, isPassword: false };
  if (this.localName !== "textarea" && !(this.localName === "input" && TEXT_TYPES.includes(this.type))) return null;
  const isPassword =
    this.type === "password" ||
    /\b(current|new)-password\b/i.test(this.getAttribute("autocomplete") ?? "") ||
    getComputedStyle(this).webkitTextSecurity !== "none";
  const selection = this.selectionStart === null ? null : [this.selectionStart, this.selectionEnd];
  return { text: this.value, selection, isPassword };
}
