// Calls `install` with an `addEventListener` whose listeners survive `document.open`, which erases a window's own.
((install) => {
  const registrations = [];
  install((...parameters) => {
    registrations.push(parameters);
    window.addEventListener(...parameters);
  });
  for (const name of ["open", "write", "writeln"]) {
    const method = Document.prototype[name];
    Document.prototype[name] = function (...parameters) {
      const result = method.apply(this, parameters);
      for (const registration of registrations) window.addEventListener(...registration); // a duplicate is ignored
      return result;
    };
  }
})
