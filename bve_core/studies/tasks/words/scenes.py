"""Who and what the problems are about."""

from typing import NamedTuple


class Stock(NamedTuple):
    owner: str
    items: str
    others: str
    """Things that cannot be taken for the items."""
    holder: str
    holders: str
    gains: tuple[str, ...]
    losses: tuple[str, ...]


class Purchase(NamedTuple):
    buyer: str
    items: str
    extras: tuple[str, str, str]


STOCKS = (
    Stock("baker", "rolls", "pies", "bag", "bags", ("bakes", "makes"), ("sells", "gives away")),
    Stock("farmer", "eggs", "sheep", "basket", "baskets", ("collects", "finds"), ("sells", "cooks")),
    Stock("teacher", "pencils", "rulers", "box", "boxes", ("buys", "finds"), ("loses", "gives away")),
    Stock("florist", "roses", "ribbons", "bucket", "buckets", ("buys", "receives"), ("sells", "throws away")),
    Stock("child", "marbles", "stickers", "jar", "jars", ("wins", "finds"), ("loses", "gives away")),
    Stock("cook", "onions", "plates", "sack", "sacks", ("buys", "receives"), ("uses", "throws away")),
    Stock("grocer", "lemons", "melons", "crate", "crates", ("buys", "receives"), ("sells", "throws away")),
    Stock("potter", "cups", "brushes", "box", "boxes", ("makes", "buys"), ("sells", "gives away")),
    Stock("tailor", "buttons", "needles", "tin", "tins", ("buys", "finds"), ("uses", "loses")),
    Stock("collector", "stamps", "coins", "album", "albums", ("buys", "receives"), ("sells", "gives away")),
)
PURCHASES = (
    Purchase("teacher", "books", ("a globe", "a map", "a clock")),
    Purchase("coach", "balls", ("a net", "a pump", "a bag")),
    Purchase("gardener", "plants", ("a spade", "a hose", "a rake")),
    Purchase("painter", "brushes", ("a ladder", "a bucket", "an apron")),
    Purchase("tourist", "tickets", ("a hat", "a guidebook", "an umbrella")),
    Purchase("cook", "pans", ("a knife", "a kettle", "a bowl")),
    Purchase("camper", "blankets", ("a lamp", "a stove", "a rope")),
)
PLACES = {
    "A farm": ("goats", "hens", "ducks", "cows", "pigs", "horses"),
    "A zoo": ("monkeys", "parrots", "snakes", "penguins", "zebras", "frogs"),
    "A park": ("oaks", "pines", "maples", "birches", "willows", "elms"),
    "A shop": ("hats", "coats", "shirts", "belts", "scarves", "skirts"),
    "A market stall": ("apples", "pears", "plums", "peaches", "limes", "figs"),
    "A kitchen": ("forks", "spoons", "plates", "bowls", "mugs", "pans"),
    "A toy shop": ("kites", "dolls", "puzzles", "balls", "drums", "robots"),
}
THINKERS = {
    "pupil": "in a class of {}",
    "guest": "at a party of {}",
    "singer": "in a choir of {}",
    "magician": "with {} cards",
    "passenger": "in seat {}",
}
"""Each with a way to bring in a number that plays no part."""
