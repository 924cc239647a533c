// The captions of generated pages.
(({ ui }) => {
  const parseList = (text) => text.split(/\s*,\s*/).map((entry) => entry.trim());
  const parseGroups = (text) => text.split(";").map(parseList);

  ui.text = {
    NAVIGATION:
      parseList(`Home, Dashboard, Overview, Analytics, Reports, Orders, Products, Customers, Invoices, Billing,
      Payments, Transactions, Subscriptions, Inventory, Catalog, Categories, Suppliers, Shipments, Returns, Discounts,
      Campaigns, Leads, Deals, Contacts, Companies, Calendar, Schedule, Events, Tasks, Projects, Boards, Timeline, Roadmap,
      Issues, Pull requests, Releases, Pipelines, Deployments, Logs, Monitoring, Alerts, Servers, Databases, Domains,
      API keys, Webhooks, Integrations, Extensions, Users, Groups, Roles, Permissions, Teams, Members, Audit log, Settings,
      Preferences, Profile, My account, Security, Privacy, Notifications, Appearance, Accessibility, General, Advanced,
      Network, Storage, Display, Sound, Keyboard, Updates, Messages, Inbox, Sent, Drafts, Spam, Trash, Archive, Starred,
      Chat, Forum, Community, Blog, News, Articles, Pages, Posts, Comments, Media, Gallery, Photos, Videos, Music, Files,
      Documents, Downloads, Recent, Favorites, Bookmarks, History, Library, Templates, Components, Charts, Tables, Forms,
      Maps, Widgets, Layouts, Icons, Help, Help Center, Support, FAQ, Documentation, Getting started, Tutorials, Changelog,
      About, About us, Contact us, Careers, Pricing, Features, Services, Partners, Terms of Use, Privacy Policy, Sign in,
      Sign up, Log out, Register, Cart, Wishlist, Checkout, Courses, Students, Grades, Patients, Appointments, Bookings,
      Flights, Hotels, Expenses, Payroll, Employees, Time off, Activity, Explore, Trending, Following, Feedback, Status`),
    ACTIONS:
      parseList(`Add, Add new, New, Create, Edit, Delete, Remove, View, View all, Details, Open, Close, Save, Copy,
      Paste, Cut, Duplicate, Rename, Move, Share, Export, Import, Download, Upload, Print, Refresh, Reload, Filter, Sort,
      Search, Find, Replace, Undo, Redo, Approve, Reject, Accept, Decline, Assign, Invite, Archive, Restore, Publish,
      Preview, Reply, Reply all, Forward, Send, Compose, Follow, Subscribe, Block, Report, Pin, Mute, Start, Stop, Pause,
      Resume, Restart, Retry, Run, Build, Deploy, Install, Uninstall, Update, Upgrade, Connect, Disconnect, Sync, Scan,
      Enable, Disable, Lock, Unlock, Manage, Configure, Customize, Browse, Select all, Clear all, Mark as read, Learn more,
      Read more, Show more, Get started, Try it free, Buy now, Add to cart, Book now, Compare, Merge, Split, Zoom in,
      Zoom out, Rotate, Crop, Resize, Insert, Format, Translate, Attach, Schedule, Verify, Generate, Convert, Expand`),
    NOUNS:
      parseList(`file, folder, user, project, task, order, item, page, report, message, account, group, event, note,
      contact, invoice, product, image, link, table, row, column, tab, window, layer, comment, filter, template, device,
      member, list, chart, document, selection, history, password, address, card, label, rule, backup, branch, playlist`),
    SETTINGS: parseList(`Remember me, Keep me signed in, I agree to the terms, Accept privacy policy, Show password,
      Subscribe to newsletter, Email notifications, Push notifications, SMS alerts, Weekly digest, Marketing emails,
      Auto save, Dark mode, High contrast, Compact view, Show line numbers, Word wrap, Spell check, Show hidden files,
      Show status bar, Show toolbar, Check for updates, Launch at startup, Send usage data, Two-factor authentication,
      Public profile, Allow comments, Wi-Fi, Bluetooth, Airplane mode, Location services, Do not disturb, Night light,
      Battery saver, Autoplay, Subtitles, Play sounds, Sync across devices, Block pop-ups, Hardware acceleration,
      Same as billing address, Save this card, Gift wrap, In stock, Free shipping, On sale, Active, Published, Featured,
      Read only, All day, Recurring, Send me a copy, Match case, Whole words, Snap to grid, Always on top, Use proxy`),
    OPTIONS: pix2act.practice.OPTIONS,
    OPTION_GROUPS: parseGroups(`Size, Small, Medium, Large, Extra large; Priority, Low, Normal, High, Urgent;
      Frequency, Daily, Weekly, Monthly, Never; Plan, Free, Basic, Pro, Enterprise; Role, Admin, Editor, Viewer, Guest;
      Status, Active, Pending, Suspended, Closed; Language, English, French, German, Spanish, Italian;
      Country, Canada, Brazil, Japan, Kenya, Norway, United States; Theme, Light, Dark, System; Gender, Female, Male, Other;
      Delivery, Standard, Express, Pickup; Payment method, Credit card, Bank transfer, Cash; Currency, USD, EUR, GBP, JPY;
      Visibility, Public, Private, Unlisted; Color, Red, Green, Blue, Black; Department, Sales, Finance, Legal, Support;
      Sort by, Newest, Oldest, Price, Rating; Format, PDF, CSV, JSON, HTML; Orientation, Portrait, Landscape;
      Time zone, UTC, Eastern, Central, Pacific; Alignment, Left, Center, Right; Category, Books, Clothing, Toys, Garden`),
    SUBMIT:
      parseList(`Submit, Submit, Submit, Save, Save, Save changes, Send, Continue, Next, OK, Apply, Confirm, Create,
      Update, Done, Finish, Add, Register, Sign up, Go, Proceed, Send message, Place order, Update profile, Submit form`),
    CANCEL: parseList(
      "Cancel, Cancel, Cancel, Reset, Clear, Back, Discard, Close, Skip, Not now, Previous, Reset form",
    ),
    // The labels of a group belong together, and are often similar.
    FIELD_GROUPS: parseGroups(`First name, Last name; First name, Middle name, Last name; Given name, Family name; Name;
      Full name; Username; User name, Display name; Nickname; Email; Email address; E-mail, Confirm e-mail; Your name,
      Your email; Work email, Personal email; Password; Password, Confirm password; Current password, New password,
      Repeat password; Phone; Phone number; Home phone, Work phone, Mobile phone; Address; Address 1, Address 2;
      Address line 1, Address line 2; Street, City, State, ZIP code; City; Town, Postcode; Billing address,
      Shipping address; Company; Company name, Job title; Organization; Website; Title; Title, Subtitle; Subject, Message;
      Description; Comments; Notes; Bio; Summary; Card number, Name on card, Expiry, CVV; Start date, End date;
      Date of birth; From, To; To, Cc, Bcc; Min price, Max price; Width, Height; Quantity, Price; Amount; Age; SKU;
      Product name; Project name; Host, Port; Server name, Database name; API key, API secret; File name; Tags; Keywords;
      Coupon code; Account number, Routing number; Order number; Location; Origin, Destination; Check-in, Check-out;
      Find what, Replace with; Employee ID; Reference; Verification code; Question, Answer; Author; Slug; Reason; Budget`),
    // Each group is a set of near-duplicate captions.
    SIMILAR_GROUPS: parseGroups(`Save, Save as, Save all, Save a copy; Report, Reports, Reporting; Open, Open recent,
      Open folder; Close, Close all, Close others; Sign in, Sign up, Sign out; Log in, Log out, Logs; Export, Import,
      Export all; User, Users, User groups; Find, Find next, Find previous; Paste, Paste special; Reply, Reply all;
      Page, Pages, Page setup; Print, Print preview; Order, Orders, Order history; New tab, New table, New task;
      Setting, Settings, Site settings; Select, Select all, Select none; Zoom in, Zoom out, Zoom; Run, Run all, Rerun;
      Project, Projects, Products; Contact, Contacts, Contracts; Move up, Move down, Move to; Lock, Unlock, Block`),
    MENUS: parseList(`File, Edit, View, Insert, Format, Selection, Image, Layer, Go, Run, Data, Build, Debug, Terminal,
      Tools, Options, Bookmarks, Window, Help`),
    HELP: parseList(`Optional, Required, At least 8 characters, We never share this, As shown on your card,
      Visible to other members, Letters and digits only, You can change this later, Up to 200 characters,
      Leave blank to keep the current value, Used for your email receipts, Must match the name on your account`),
    ERRORS: parseList(`This field is required, Please enter a valid value, Too short, Already taken, Invalid format`),
    parseList,
  };
})(pix2act);
