# Material for random values, separated by commas.
first_names: >
  Aaron, Abigail, Ada, Ahmed, Aiko, Alan, Alice, Amara, Amir, Ana, Andre, Anika, Ben, Bianca, Bob, Boris, Bruno, Carla,
  Carlos, Chen, Chloe, Daniel, Daria, David, Deepak, Diego, Elena, Eli, Emma, Erik, Farah, Fatima, Felix, Fiona, Gavin,
  Grace, Gustav, Hana, Hassan, Helen, Hugo, Ian, Ingrid, Isaac, Ivan, Jack, Jamal, Jane, Jin, John, Julia, Kai, Karen,
  Kenji, Kofi, Lars, Laura, Leo, Lily, Luis, Marco, Maria, Mary, Max, Mei, Nadia, Nina, Noah, Olga, Oliver, Omar, Pablo,
  Paula, Priya, Quentin, Quinn, Rachel, Ravi, Rosa, Sam, Sara, Sofia, Sven, Tariq, Tess, Tom, Uma, Ursula, Vera, Victor,
  Wendy, William, Xavier, Ximena, Yara, Yusuf, Zach, Zoe, Anne-Marie, Jean-Luc, José, Zoë, Renée, Søren, François, Björn,
  Inés, Jürgen, Łukasz, Chloé, André, Noémie
last_names: >
  Adams, Ahmed, Alvarez, Andersson, Baker, Becker, Brown, Campbell, Chen, Clark, Cohen, Costa, Davis, Dubois, Evans,
  Fischer, Fitzgerald, Garcia, Gupta, Hall, Hansen, Hughes, Ibrahim, Ivanov, Jackson, Johnson, Jones, Kaplan, Khan, Kim,
  Kowalski, Lee, Lopez, Martin, Meyer, Miller, Moore, Murphy, Nakamura, Nguyen, Novak, Okafor, Olsen, Park, Patel, Perez,
  Quigley, Reyes, Rossi, Sato, Schmidt, Silva, Singh, Smith, Tanaka, Taylor, Thompson, Underwood, Vasquez, Walker, Wang,
  Williams, Wright, Xu, Yamamoto, Young, Zhang, Zimmerman, O'Brien, O'Neil, McDonald, MacLeod, Smith-Jones, Lloyd-Webb,
  Müller, García, Núñez, Sørensen, Dvořák, Lefèvre, Åberg, Gonçalves
cities: >
  Amsterdam, Athens, Auckland, Austin, Bangkok, Barcelona, Berlin, Boston, Bratislava, Brussels, Budapest, Buenos Aires,
  Cairo, Cape Town, Chicago, Copenhagen, Delhi, Denver, Dublin, Edinburgh, Geneva, Hanoi, Helsinki, Hong Kong, Istanbul,
  Jakarta, Kyiv, Kyoto, Lagos, Lima, Lisbon, Ljubljana, London, Los Angeles, Lyon, Madrid, Melbourne, Mexico City, Mumbai,
  Nairobi, New York, Oslo, Ottawa, Paris, Phoenix, Prague, Quito, Riga, Rio de Janeiro, Rome, San Francisco, Seattle, Seoul,
  Singapore, Stockholm, Sydney, Taipei, Tokyo, Toronto, Utrecht, Vancouver, Vienna, Warsaw, Zagreb, Aix-en-Provence,
  Stoke-on-Trent, Winston-Salem, Baden-Baden, Cluj-Napoca, Port-au-Prince, St. Louis, São Paulo, Zürich, Málaga, Kraków,
  Montréal, Reykjavík, Malmö, Düsseldorf, Bogotá, Besançon, Tromsø
countries: >
  Argentina, Australia, Austria, Belgium, Brazil, Canada, Chile, China, Denmark, Egypt, Finland, France, Germany, Ghana,
  Greece, India, Indonesia, Ireland, Italy, Japan, Kenya, Mexico, Morocco, Netherlands, New Zealand, Nigeria, Norway, Peru,
  Poland, Portugal, South Africa, South Korea, Spain, Sweden, Switzerland, Thailand, Turkey, Ukraine, United Kingdom,
  United States, Vietnam, Guinea-Bissau, Côte d'Ivoire, Curaçao
street_kinds: Street, St, Road, Rd, Avenue, Ave, Lane, Drive, Way, Boulevard, Court, Square
company_kinds: Inc, Ltd, LLC, GmbH, Group, Labs, Systems, Partners, Studio, Co, Industries
domains: com, com, com, org, net, io, dev, edu, co.uk, de, fr, info
extensions: txt, pdf, png, jpg, csv, docx, xlsx, json, py, zip, md, html
words: >
  about, account, active, agenda, amber, annual, apple, approved, archive, article, autumn, backup, balance, banana, basic,
  beach, before, bicycle, billing, black, blue, board, book, bottle, branch, bread, bridge, bright, broken, budget, build,
  business, buy, cable, call, camera, campaign, candle, canvas, carbon, castle, chair, change, chapter, cheap, check,
  cherry, circle, client, cloud, coffee, cold, contract, copper, cotton, course, cover, customer, daily, dance, data,
  deadline, delivery, demo, design, desk, dinner, discount, doctor, draft, dragon, early, eagle, engine, error, estimate,
  evening, event, exam, expense, export, fabric, family, fast, feature, feedback, final, fix, flight, flower, follow, for,
  forest, fox, free, fresh, Friday, friend, frozen, galaxy, garden, glass, gold, good, green, group, guide, guitar, happy,
  harbor, headphones, health, hello, history, holiday, hotel, house, idea, in, invoice, island, issue, jacket, jazz, job,
  journey, juice, jungle, keyboard, kitchen, lamp, laptop, large, late, launch, leather, lemon, letter, library, light,
  list, little, local, lunch, machine, maple, market, meeting, milk, mirror, mobile, Monday, monthly, morning, mountain,
  music, my, need, network, new, next, night, notes, ocean, of, office, old, on, orange, order, organic, our, oxygen,
  package, paper, party, payment, pending, pepper, phone, photo, pizza, plan, planet, please, pocket, policy, premium,
  price, private, product, project, public, purple, puzzle, quality, quarterly, question, quick, quiet, quiz, rabbit, rain,
  ready, receipt, red, refund, release, reminder, repair, report, request, review, river, road, rocket, room, running,
  sales, sample, schedule, school, season, service, shipping, shoes, silver, simple, small, snow, soft, soon, spring,
  square, staff, station, status, steel, stone, story, summary, summer, supply, support, system, table, task, team, test,
  thanks, the, ticket, tiger, to, today, tomorrow, tower, training, travel, tree, update, urgent, valley, velvet, version,
  village, violet, visit, wallet, warm, water, weekly, welcome, white, window, winter, wireless, with, wooden, work, world,
  yellow, yoga, your, zebra, zero, zone, café, résumé, naïve, crème, piñata, über, façade, follow-up, check-in, long-term
# Captions for targets that are absent, and for options that are not shown.
captions: >
  Overview, Reports, Billing, Security, Integrations, Permissions, Templates, Archive, Export, Import, Preview, Publish,
  Duplicate, Rename, Invite, Upgrade, Subscribe, Inventory, Shipping, Payments, Coupons, Reviews, Projects, Members, Roles,
  Backups, Plugins, Themes, Logs, Tokens, Standard, Express, Monthly, Yearly, Small, Medium, Large, Low, High, Pending
# Names for a field whose placeholder is no longer shown.
field_labels: Name, Username, User name, Full name, First name, Last name, Title, City, Company, Address, Subject, Code, Login
