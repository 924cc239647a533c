// Choosing an option opens the address that records the choice.
addEventListener("click", ({ target }) => target.matches("input[type=radio]") && location.assign(target.dataset.url));
