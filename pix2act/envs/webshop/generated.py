"""A synthetic catalogue in the format of the official files, the same on every machine.

Brands and many option values are invented words, so that an agent has to read and copy them, not memorize them.
"""

import random
import string
from typing import Any, NamedTuple

from pix2act.envs.webshop.sources import CatalogueSource, Records

PRODUCT_COUNT = 2000


class _Department(NamedTuple):
    """`kinds`, `attributes` and each value of `options` is a comma-separated list."""

    name: str
    kinds: str
    attributes: str
    options: dict[str, str]


_COLORS = "black,white,red,blue,navy,green,grey,pink,purple,yellow,brown,beige,silver,gold,teal,orange,ivory,khaki"
_DEPARTMENTS = (
    _Department(
        "Clothing",
        "men's shirts,women's dresses,jackets,hoodies,jeans,shorts,sweaters,pajamas,raincoats,leggings,vests,skirts",
        "machine wash,slim fit,long sleeve,quick drying,high waist,organic cotton,button closure,fleece lined,"
        "wrinkle resistant,elastic band,daily wear,relaxed cut,zip pocket,moisture wicking",
        {
            "Color": _COLORS,
            "Size": "x-small,small,medium,large,x-large,xx-large,3x-large",
            "Fit Type": "men,women,youth",
        },
    ),
    _Department(
        "Shoes",
        "sneakers,sandals,hiking boots,loafers,slippers,running shoes,pumps,clogs,oxfords,flats",
        "rubber sole,non slip,arch support,open toe,lace up,memory foam,ankle strap,water resistant,steel toe,low heel",
        {"Color": _COLORS, "Size": "5,5.5,6,6.5,7,7.5,8,8.5,9,9.5,10,10.5,11,12,13,8 wide,9 wide,10 narrow"},
    ),
    _Department(
        "Home",
        "desks,bookcases,floor lamps,curtains,area rugs,bar stools,throw pillows,mirrors,bed frames,ottomans,candles",
        "solid wood,easy assemble,space saving,mid century,heavy duty,wall mounted,hand woven,metal legs,easy clean,"
        "living room,height adjustable,faux leather",
        {"Color": _COLORS, "Size": "twin,full,queen,king,18 x 18 inch,24 x 36 inch,52 x 84 inch,3 x 5 ft,8 x 10 ft"},
    ),
    _Department(
        "Electronics",
        "headphones,speakers,phone cases,hdmi cables,keyboards,webcams,chargers,tripods,watch bands,projectors",
        "noise cancelling,fast charging,plug play,high speed,hands free,dust proof,long battery,aluminum alloy,"
        "light weight,usb port,stereo sound",
        {"Color": _COLORS, "Size": "32gb,64gb,128gb,256gb,3 feet,6 feet,10 feet,38mm,44mm", "Style": "basic,pro,mini"},
    ),
    _Department(
        "Beauty",
        "shampoos,face creams,lip balms,hair brushes,body lotions,nail polish,toothbrushes,perfumes,serums,soaps",
        "cruelty free,dry skin,paraben free,travel size,long lasting,tea tree,anti aging,argan oil,fine mist,unscented",
        {
            "Scent": "lavender,coconut,citrus,vanilla,rose,cedar,mint",
            "Size": "1 ounce,3.4 fl oz,8 fl oz,16 fl oz,50 ml",
        },
    ),
    _Department(
        "Grocery",
        "cookies,coffee beans,herbal teas,granola bars,crackers,hot sauces,dried fruit,popcorn,jerky,syrups",
        "gluten free,low sugar,non gmo,plant based,high protein,gift box,ready eat,fair trade,low sodium,small batch",
        {
            "Flavor Name": "original,sea salt,dark chocolate,honey almond,cinnamon,mango,smoky chili,lemon ginger",
            "Size": "4 ounce (pack of 1),4 ounce (pack of 6),12 ounce (pack of 2),1 pound,2 pound,24 count",
        },
    ),
)


def generate_source(product_count: int = PRODUCT_COUNT) -> CatalogueSource:
    rng = random.Random("catalogue")
    pairs = [_generate_product(rng) for _ in range(product_count)]
    origin = "the generated catalogue"
    return CatalogueSource(
        Records(origin, [(index, record) for index, (record, _) in enumerate(pairs)]),
        Records(origin, [(record["asin"], entry) for record, entry in pairs]),
    )


def _generate_product(rng: random.Random) -> tuple[dict[str, Any], dict[str, Any]]:
    """An entry of `items_shuffle.json`, and its value in `items_ins_v2.json`."""
    department = rng.choice(_DEPARTMENTS)
    brand, kind = _generate_word(rng), rng.choice(department.kinds.split(","))
    attributes = rng.sample(department.attributes.split(","), rng.randint(2, 5))
    names = rng.sample(sorted(department.options), rng.randint(0, len(department.options)))
    price = rng.uniform(4, 150)
    record = {
        "asin": "B0" + "".join(rng.choices(string.ascii_uppercase + string.digits, k=8)),
        "name": string.capwords(f"{brand} {_generate_word(rng)} {kind}, {', '.join(attributes[:2])}"),
        "full_description": f"{kind.capitalize()} by {brand.capitalize()}: {', '.join(attributes)}.",
        "small_description": [attribute.capitalize() for attribute in attributes],
        "pricing": f"${price:.2f} - ${price * 1.3:.2f}" if rng.random() < 0.3 else f"${price:.2f}",
        "customization_options": {
            name: _generate_option_values(rng, department.options[name], len(names)) for name in names
        },
        "query": kind,
        "product_category": f"{department.name} \u203a {kind.capitalize()}",
    }
    required = rng.sample(attributes, rng.randint(1, len(attributes)))
    split_index = rng.randint(0, len(required))
    prefix = ", ".join([*required[:split_index], *[brand] * (rng.random() < 0.5)])
    suffix = f"{rng.choice(['with', 'for'])} {', '.join(required[split_index:])}" if required[split_index:] else ""
    instruction = " ".join(filter(None, ["Find me", prefix, kind, suffix]))
    return record, {"attributes": attributes, "instruction": instruction, "instruction_attributes": required}


def _generate_option_values(rng: random.Random, value_list: str, option_count: int) -> list[dict[str, str]]:
    """With probability 0.01, a product's only option has so many values that its page scrolls."""
    values = value_list.split(",")
    count = 150 if option_count == 1 and rng.random() < 0.01 else rng.randint(2, 8 if option_count < 3 else 4)
    if count > len(values) or rng.random() < 0.4:
        codes = [rng.choice([_generate_word(rng), f"{rng.choice('abcxyz')}{rng.randrange(30)}"]) for _ in range(count)]
        values = sorted({f"{code}{rng.choice(' -')}{rng.choice(values)}" for code in codes})
    return [{"value": value} for value in rng.sample(values, min(count, len(values)))]


def _generate_word(rng: random.Random) -> str:
    syllables = (rng.choice("bcdfghjklmnpqrstvwxyz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))
    return "".join(syllables)[: rng.randint(4, 8)]
