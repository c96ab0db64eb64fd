"""A made-up table of any length, with every kind of column that a long table has."""

from datetime import date, timedelta
from random import Random

_REGIONS = ("North", "South", "East", "West")
_PRODUCTS = ("Bread", "Cheese", "Coffee", "Honey", "Olives", "Pasta", "Rice", "Tea")


def sales_csv(rows: int, seed: int = 0) -> bytes:
    random = Random(seed)
    lines = ["Shop,Region,Product,Orders,Revenue,Staff,Opened"]
    for row in range(rows):
        names = f"Shop {row:06}x,{random.choice(_REGIONS)},{random.choice(_PRODUCTS)}"
        figures = f"{random.randint(1, 500)},{random.uniform(10, 90_000):.2f},{random.randint(2, 40)}"
        lines.append(f"{names},{figures},{date(2015, 1, 1) + timedelta(random.randrange(3000))}")
    return "\n".join(lines).encode()
