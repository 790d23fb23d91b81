"""Makes folders of labelled images for receipts.py. Needs Pillow and the DejaVu fonts.

Without --copy-of, it draws invoices in the conventions of several countries, and every name and number
is made up. With it, it copies a labelled folder. Either way, each image then suffers as a photo does.
"""

import argparse
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Labelled = tuple[Image.Image, dict[str, Any]]

INVOICES = 60
LONGEST_SIDE = 3000
ENGLISH = ("Invoice", "Date", "Due date", "Services", "Subtotal", "Tax", "Total")
SPANISH = ("Factura", "Fecha", "Vencimiento", "Servicios", "Subtotal", "IVA", "Total")


@dataclass(frozen=True)
class Country:
    """`sample` is 1234567.89 as the country writes it, and `money` places a sign and a figure."""

    locale: str
    supplier: str
    address: str
    words: tuple[str, ...]
    dates: str
    sample: str
    money: str

    def write(self, cents: int) -> str:
        """Pours the digits into the sample, from the right."""
        digits, written = list(str(abs(cents))), ""
        for character in reversed(self.sample):
            if digits:
                written = (digits.pop() if character.isdigit() else character) + written
        return self.money.format(sign="-" * (cents < 0), figure=written)


COUNTRIES = [
    Country("en-US", "Cedar Works LLC", "Austin, TX 78701", ENGLISH, "%m/%d/%Y", "1,234,567.89", "{sign}${figure}"),
    Country("en-GB", "Quay Tools Ltd", "14 Mill Lane, Leeds", ENGLISH, "%d/%m/%Y", "1,234,567.89", "{sign}£{figure}"),
    Country("en-IN", "Lotus Print Ltd", "MG Road, Pune", ENGLISH, "%d-%m-%Y", "12,34,567.89", "INR {sign}{figure}"),
    Country("en-CH", "Alpen Bau GmbH", "Seeweg 4, Zug", ENGLISH, "%d.%m.%Y", "1'234'567.89", "CHF {sign}{figure}"),
    Country("es-AR", "Bombas Sur S.A.", "Mitre 450, Rosario", SPANISH, "%d/%m/%Y", "1.234.567,89", "{sign}$ {figure}"),
    Country("es-ES", "Talleres Ebro S.L.", "Mayor 8, Soria", SPANISH, "%d/%m/%y", "1 234 567,89", "{sign}{figure} €"),
]


def invoice(chance: random.Random) -> Labelled:
    """One in four is a refund, one in two has a due date, and one in three goes to a user abroad."""
    country = chance.choice(COUNTRIES)
    title, dated, due, item, subtotal, tax, total = country.words
    issued = date(2025, 1, 1) + timedelta(chance.randrange(365))
    net = int(10 ** chance.uniform(3.5, 8.5)) * chance.choice([1, 1, 1, -1])
    levy = round(net / 5)
    rows = [(country.supplier, title), (country.address, ""), ("", f"{dated}: {issued:{country.dates}}")]
    rows += [("", f"{due}: {issued + timedelta(15):{country.dates}}")] * chance.randrange(2)
    sums = [(item, net), (subtotal, net), (tax, levy), (total, net + levy)]
    rows += [(label, country.write(cents)) for label, cents in sums]

    image = Image.new("L", (1000, 50 * len(rows) + 100), 250)
    font = ImageFont.truetype(chance.choice(["DejaVuSans.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf"]), 26)
    pen = ImageDraw.Draw(image)
    for row, (left, right) in enumerate(rows):
        pen.text((50, 75 + 50 * row), left, 30, font, anchor="lm")
        pen.text((950, 75 + 50 * row), right, 30, font, anchor="rm")
    user = chance.choice([country, country, chance.choice(COUNTRIES)])
    label = {"supplier": country.supplier, "issued_at": issued.isoformat(), "total": (net + levy) / 100}
    return image, label | {"locale": user.locale}


def copies(folder: Path) -> Iterator[Labelled]:
    for label in map(json.loads, (folder / "labels.jsonl").read_text().splitlines()):
        yield Image.open(folder / label["file"]).convert("L"), label


def photographed(image: Image.Image, chance: random.Random) -> Image.Image:
    """Rescaled, a little askew, and lying any of the four ways up."""
    scale = min(chance.uniform(0.7, 1.3), LONGEST_SIDE / max(image.size))
    sized = image.resize((round(image.width * scale), round(image.height * scale)))
    angle = chance.uniform(-3, 3) + 90 * chance.randrange(4)
    return sized.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=250)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--copy-of", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    images = copies(options.copy_of) if options.copy_of else (invoice(chance) for _ in range(INVOICES))
    options.folder.mkdir(parents=True, exist_ok=True)
    with (options.folder / "labels.jsonl").open("w") as labels:
        for number, (image, label) in enumerate(images):
            photographed(image, chance).save(options.folder / f"{number}.jpg", quality=60)
            print(json.dumps(label | {"file": f"{number}.jpg"}), file=labels)


if __name__ == "__main__":
    main()
