// Seeded chance, and the text of generated pages. Much of it is made up, so that it must be read and not recalled.
pix2act.practice = (() => {
  let state = 0;
  const used = new Set();

  const random = () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
  const reseed = (text) => {
    state = 0;
    for (const char of text) state = (random() * 2 ** 32) ^ char.charCodeAt(0);
  };
  const chance = (share) => random() < share;
  const between = (low, high) => low + Math.floor(random() * (high - low + 1));
  const pick = (list) => list[between(0, list.length - 1)];
  const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
  const shuffled = (list) =>
    list.map((item) => [random(), item]).sort((a, b) => a[0] - b[0]).map(([, item]) => item);
  const some = (list, count) => shuffled(list).slice(0, count);

  // Words apart by spaces; an underscore is a space within one.
  const list = (text) => text.trim().split(/\s+/).map((word) => word.replaceAll("_", " "));
  const VERBS = list(`Edit Delete Remove View Open Approve Reject Archive Share Copy Ship Refund Pay Print Export Assign
    Block Invite Restore Pin Star Flag Renew Retry Start Stop Pause Resume Publish Rename Download Reply Forward Accept
    Decline Book Buy Call Follow Lock Unlock Enable Disable Restart Hold Return Review Resolve Select Mute Track Move`);
  const PLACES = list(`Home Inbox Orders Settings Profile Help Reports Billing Users Files Projects Tasks Calendar About
    Contact Dashboard Messages Account Security Privacy Products Cart History Team Support Docs News Library Photos Music
    Drafts Sent Trash Alerts Invoices Customers Inventory Tickets Overview Activity Members Payments Shipping General
    Advanced Network Storage Events Jobs Notes Sign_out Log_in New_item My_account Next Back More Tools Pricing Blog`);
  const OPTIONS = list(`Small Medium Large Low High Urgent Normal Daily Weekly Monthly Yearly Free Basic Pro Standard Express
    Red Green Blue Black White Admin Editor Viewer Guest Owner Card Cash Public Private Light Dark Sales Finance Design
    Legal Pickup Economy Business English French German Spanish Active Pending Closed Paid Draft North South East West`);
  const FLAGS = list(`Remember_me Newsletter Subscribe Gift_wrap Notifications Auto_save Dark_mode Wi-Fi Bluetooth Sound
    Backups Updates Insurance Priority Accept_terms Send_copy Location Sync Reminders SMS Breakfast Parking VIP Verified
    Featured Taxable Read_only All_day Repeat Analytics Cookies Two-factor Preview Receipt`);
  const THINGS = list(`lamp desk chair mug cable laptop phone book pen table shelf camera bottle jacket shoes tea coffee
    apple bread rice paper printer mouse screen ticket server report budget meeting draft plan photo garden window
    kettle pillow basket wallet guitar bicycle helmet battery folder invoice order parcel review launch update`);
  const SMALL_WORDS = list(`the a of to and in for with on your is are was this that from by at not all new can will has
    you we our more each when after before please last first next only been have any no or if`);
  const FIRST_NAMES = list(`Ada Alan Amir Ana Ben Carla Chen Chloe Dan Diego Elena Emma Eva Farah Felix Grace Hana Hugo Ian
    Ines Ivan Jack Jin Julia Kai Kofi Lara Leo Lina Luca Maya Mei Mia Nina Noah Olga Omar Paul Priya Quinn Raj Rosa Sam
    Sara Tom Uma Vera Wei Will Xavier Yara Yuki Zane Zoe José Zoë René Søren Chloé`);
  const LAST_NAMES = list(`Adams Baker Brown Chen Clark Cruz Davis Diaz Evans Fox Garcia Gray Hall Ito Jones Khan Kim Lee
    Lopez Meyer Moore Novak Okafor Park Patel Quist Reed Rossi Sato Shah Silva Smith Tanaka Usman Vega Wang Weber Wong Xu
    Young Zhang O'Neil Müller Núñez`);
  const CITIES = list(`Paris Oslo Lima Tokyo Cairo Berlin Madrid Rome Austin Boston Denver Dublin Lagos Delhi Seoul Sydney
    Quito Vienna Prague Lisbon Toronto Nairobi New_York San_Diego Zürich Malmö São_Paulo Kraków`);
  const MONTHS = list("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
  // The instruction's font lacks many of these, so they only decorate.
  const FOREIGN = list("确定 取消 帮助 设置 搜索 ヘルプ 検索 확인 Привет Поиск Ελλάδα Größe déjà € £ ¥ © ® ° ± × → ← ✓ ★ ♥ … — « » § µ ½");

  const LOWER = "abcdefghijklmnopqrstuvwxyz";
  const UPPER = LOWER.toUpperCase().replace("I", ""); // in a sans-serif font no eye can tell it from l
  const DIGITS = "0123456789";
  const SIGNS = "!#$%&()*+,-./:;<=>?@[\\]^_`{|}~'\"";
  const ONSETS = [..."bcdfghjklmnprstvwxyz", ...list("br ch cl dr fl gr pl qu sh st th tr")];
  const VOWELS = [..."aaeeiioouuy", ...list("ai ea ee ou")];

  const from = (alphabet, length) => times(length, () => pick(alphabet)).join("");
  const digits = (length) => from(DIGITS, length);
  const twoDigits = (low, high) => String(between(low, high)).padStart(2, "0");
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const madeUp = () => {
    const syllables = times(pick([1, 2, 2, 2, 3]), () => pick(ONSETS) + pick(chance(0.015) ? "éèüöäåøáí" : VOWELS));
    return syllables.join("") + (syllables.length < 2 || chance(0.5) ? pick("bdgklmnprstxz") : "");
  };
  const alphabet = () => pick([LOWER, UPPER + DIGITS, LOWER + DIGITS, LOWER + UPPER, LOWER + UPPER + DIGITS]);
  const string = () => from(alphabet(), between(3, 8));
  const secret = () => from(alphabet(), between(2, 4)) + pick("!#$%&*+-/=?@^_~:") + from(alphabet(), between(1, 4));
  const known = (words, share = 0.6) => (chance(share) ? pick(words) : capital(madeUp()));
  const first = () => known(FIRST_NAMES);
  const last = () => known(LAST_NAMES, 0.5);
  const handle = () => first().toLowerCase().normalize("NFD").replace(/[^a-z]/g, "") + pick(["", "", digits(2), `.${pick(LOWER)}`]);
  const thing = () => (chance(0.6) ? pick(THINGS) : madeUp());
  const always = (make) => () => make;

  // Each kind of value has its captions, and a `style` that returns a maker: one column's values share a format.
  const kind = (captions, style) => ({ captions: list(captions), style });
  const NAMING_KINDS = [
    kind("Name Full_name Customer Owner Guest Author Contact Employee Patient Recipient", () => {
      const family = last(); // shared by some rows, so that one word is not enough to find a row
      return () => `${first()} ${chance(0.25) ? family : last()}`;
    }),
    kind("Name First_name Nickname Assignee To", always(first)),
    kind("Last_name Surname Company Team Project Vendor", always(last)),
    kind("Username User Login Account Handle", always(handle)),
    kind("Email E-mail Email_address", always(() => `${handle()}@${pick(["mail", "ex", "corp", from(LOWER, 3), madeUp()])}.${pick(list("com org io net"))}`)),
    kind("ID Order Invoice Ticket SKU Ref Number Booking", () => {
      const letters = from(UPPER, between(1, 3));
      const [prefix, length] = [pick(["#", "", letters, `${letters}-`, `${letters}-`]) + digits(between(0, 2)), between(2, 4)];
      return () => prefix + digits(length);
    }),
    kind("Code Key Token Tag Coupon Serial", always(string)),
    kind("City Town Location From Destination Office", always(() => known(CITIES))),
    kind("Item Product Title Subject Task Topic", always(() => capital(times(between(1, 2), thing).join(" ")))),
    kind("File Document Attachment", always(() => `${thing()}${pick(["", "", `_${digits(1)}`])}.${pick(list("pdf txt png csv zip doc"))}`)),
  ];
  const DETAIL_KINDS = [
    kind("Price Total Amount Cost Balance Budget", () => {
      const [sign, cents] = [pick(["$", "$", "€", "£", ""]), chance(0.6)];
      return () => `${sign}${between(1, pick([99, 999]))}${cents ? `.${digits(2)}` : ""}`;
    }),
    kind("Quantity Qty Age Count Seats Stock Room Score", always(() => String(between(1, pick([9, 99, 999]))))),
    kind("Date Due Start Created Birthday", () =>
      pick([
        () => `${between(1990, 2035)}-${twoDigits(1, 12)}-${twoDigits(1, 28)}`,
        () => `${twoDigits(1, 12)}/${twoDigits(1, 28)}/${between(1990, 2035)}`,
        () => `${pick(MONTHS)} ${between(1, 28)}`,
      ]),
    ),
    kind("Time Starts Arrival", always(() => `${twoDigits(0, 23)}:${twoDigits(0, 59)}`)),
    kind("Phone Mobile Tel", always(() => `${digits(3)}-${digits(4)}`)),
    kind("ZIP Postcode PIN", always(() => digits(between(4, 5)))),
    kind("Password Passcode Secret", always(secret)),
    kind("Status Role Type Plan Category Level", always(() => known(OPTIONS, 0.85))),
  ];

  // Text that the page has nowhere else, so that an instruction which names it has one meaning.
  const fresh = (make) => {
    let text = make();
    for (let tries = 0; used.has(text.toLowerCase()); tries++) text = tries < 20 ? make() : capital(madeUp());
    used.add(text.toLowerCase());
    return text;
  };
  const label = (words, share = 0.7) => fresh(() => (chance(0.06) ? string() : known(words, share)));

  const anyWord = () => {
    if (chance(0.5)) return pick(pick([SMALL_WORDS, THINGS]));
    if (chance(0.4)) return madeUp();
    const inBrackets = () => pick(["()", "[]", "{}", "<>", '""', "''"]).split("").join(string());
    const signed = () => from(alphabet(), between(1, 4)) + from(SIGNS, between(1, 2));
    return pick([string, inBrackets, signed, signed, () => pick(FOREIGN), pick([...NAMING_KINDS, ...DETAIL_KINDS]).style()])();
  };
  const sentence = (words) => capital(times(words, anyWord).join(" ")) + pick(["", ".", ".", ".", "!", "?", ":"]);

  return {
    ...{ reseed, chance, between, pick, times, shuffled, some, list, capital, madeUp, fresh, label, anyWord, sentence },
    ...{ VERBS, PLACES, OPTIONS, FLAGS, NAMING_KINDS, DETAIL_KINDS, forgetText: () => used.clear() },
  };
})();
