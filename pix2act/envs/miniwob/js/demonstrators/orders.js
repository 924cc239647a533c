// Tasks that order food, book a flight or buy a ticket.
/* global $, DOMESTIC_FLIGHTS */
(({ one, all, query, click, key, keys, marking, fill, findTextBoxes, teach, ...advisor }) => {
  const { isInScrollport, isScrolledToEnd, scrollContainer } = advisor;
  const FOOD_SCROLL_STEP = 120;
  const FLIGHT_SCROLL_STEP = 80;
  // About 30% of the flights are below each threshold, a near-optimal fraction for 3 or 4 results.
  const FLIGHT_THRESHOLDS = { price: 400, duration: 7 * 60 * 60 * 1000 };

  const isVisible = (element) => Boolean(element?.checkVisibility());
  const isInArea = (element) => isInScrollport(element, one("#area"));

  // An order by type is filled with the menu's first item of that type, so no count has to be kept across frames.
  const getExpectedQuantity = (row) => {
    const [, count, type] = query().match(/^Order (\d) items that are (.*)/) ?? [];
    if (!type) return Number(query().includes(row.dataset.item.trim()));
    return row === one(`.types [alt="${type}"]`).closest(".food-item") ? Number(count) : 0;
  };

  teach("order-food", (cursor) => {
    const isReadable = (row) => [...row.querySelectorAll(".item-name, .add, .remove")].every(isInArea);
    const rows = all(".food-item").filter(isReadable);
    const buttons = rows.flatMap((row) => {
      const difference = getExpectedQuantity(row) - row.dataset.quantity;
      return difference ? row.querySelector(difference > 0 ? ".add" : ".remove") : [];
    });
    const marks = buttons.flatMap((button) => [...button.closest(".food-item").children]);
    if (buttons.length) return marking(click(buttons), marks);
    const orderButton = one("#submit-order button");
    return isInArea(orderButton) ? click(orderButton) : scrollContainer(one("#area"), cursor, FOOD_SCROLL_STEP);
  });

  // `property` is "price" or "duration". `selectExtreme` is `Math.min` or `Math.max`.
  const getValueElement = (flight, property) => flight.querySelector(`[data-${property}]`);
  const readValue = (flight, property) => Number(getValueElement(flight, property).dataset[property]);
  const bookBestFlight = (flights, property, selectExtreme) => {
    const bestValue = selectExtreme(...flights.map((flight) => readValue(flight, property)));
    const bestFlights = flights.filter((flight) => readValue(flight, property) === bestValue);
    const step = click(bestFlights.map((flight) => flight.querySelector("button")));
    return marking(step, flights.map((flight) => getValueElement(flight, property)));
  };

  teach("buy-ticket", () => {
    const property = query().includes("cost") ? "price" : "duration";
    return bookBestFlight(all(".flight"), property, /cheapest|shortest/.test(query()) ? Math.min : Math.max);
  });

  // `airport` is a city or a code. Parentheses keep a code from matching parts of city names.
  const selectAirport = (field, airport) => {
    const menu = $(field).autocomplete("widget")[0];
    if (!isVisible(menu) && DOMESTIC_FLIGHTS.includes(field.value) && field.value.includes(airport)) return null;
    const text = /^[A-Z]{3}$/.test(airport) ? `(${airport})` : airport;
    const items = [...menu.children].filter((item) => item.textContent.includes(text) && isInScrollport(item, menu));
    if (items.length) return click(items);
    const step = fill(field, text) ?? (document.activeElement === field ? key("ArrowDown") : click(field));
    return step?.action === keys(text).action ? marking(step, findTextBoxes(one("#query"), airport)) : step;
  };

  const selectDate = (date) => {
    const [month, day] = date.split("/");
    const dayCells = all(".ui-datepicker-calendar td[data-month]");
    const monthOffset = month - 1 - dayCells[0].dataset.month;
    const monthButton = one(monthOffset > 0 ? ".ui-datepicker-next" : ".ui-datepicker-prev");
    const target = monthOffset ? monthButton : dayCells[day - 1];
    return marking(click(target), [target, one(".ui-datepicker-title"), ...findTextBoxes(one("#query"), date)]);
  };

  const searchFlights = (origin, destination, date) => {
    if (isVisible(one(".ui-datepicker-calendar"))) return selectDate(date);
    const airportSteps = [selectAirport(one("#flight-from"), origin), selectAirport(one("#flight-to"), destination)];
    // An open menu covers the fields below it, so the focused field comes first.
    if (document.activeElement === one("#flight-to")) airportSteps.reverse();
    const dateField = one("#datepicker");
    const calendarOpener = document.activeElement === dateField ? one("#query") : dateField; // it opens on focus only
    return airportSteps.find(Boolean) ?? click(dateField.value === date ? one("#search") : calendarOpener);
  };

  // At most two results are visible at once, so this is optimal stopping: the first one below the threshold is booked.
  teach(["book-flight", "book-flight-nodelay"], (cursor) => {
    const [criterion, origin, destination, date] = all("#query .bold").map((span) => span.textContent);
    if (isVisible(one("#menu"))) return searchFlights(origin, destination, date);
    const isExpectedRoute = one("#flight-from").value.includes(origin) && one("#flight-to").value.includes(destination);
    if (!isExpectedRoute || one("#datepicker").value !== date) return click(one("#menu-back"));
    const property = criterion === "cheapest" ? "price" : "duration";
    const isReadable = (flight) => [getValueElement(flight, property), flight.querySelector("button")].every(isInArea);
    const flights = all(".flight").filter(isReadable);
    const isBelowThreshold = (flight) => readValue(flight, property) < FLIGHT_THRESHOLDS[property];
    const isLastScreen = isScrolledToEnd(one("#area"));
    if (isLastScreen || flights.some(isBelowThreshold)) return bookBestFlight(flights, property, Math.min);
    const step = scrollContainer(one("#area"), cursor, FLIGHT_SCROLL_STEP);
    return marking(step, flights.map((flight) => getValueElement(flight, property)));
  });
})(pix2act.advisor);
