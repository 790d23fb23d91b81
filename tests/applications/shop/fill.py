"""Creates the shop's database with Oscar's own factories, and prints a token for each customer."""

import json
from datetime import timedelta
from decimal import Decimal

import django
from django.core.management import call_command

PRODUCTS = "Kettle Teapot Toaster Blender Skillet Ladle Whisk Grater Colander Apron Timer Sieve".split()
ORDERS = {"alice": {"100001": "Being processed", "100002": "Shipped"}, "bob": {"100003": "Returned"}}


def fill() -> dict[str, str]:
    # Models can be imported only once Django is set up.
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.test import factories
    from rest_framework_simplejwt.tokens import AccessToken

    category = create_from_breadcrumbs("Kitchen > Tools")
    products = [
        factories.create_product(title=title, price=Decimal("9.50") + number, num_in_stock=20)
        for number, title in enumerate(PRODUCTS)
    ]
    category.product_set.set(products)
    country, tokens = factories.CountryFactory(), {}
    for name, orders in ORDERS.items():
        user = factories.UserFactory(username=name, email=f"{name}@example.com")
        factories.UserAddressFactory(user=user, country=country)
        for number, status in orders.items():
            basket = factories.create_basket(empty=True)
            basket.add_product(products.pop(), quantity=2)
            address = factories.ShippingAddressFactory(country=country)
            factories.create_order(number=number, basket=basket, user=user, shipping_address=address, status=status)
        basket = factories.BasketFactory(owner=user)
        basket.add_product(products.pop())
        token = AccessToken.for_user(user)
        token.set_exp(lifetime=timedelta(hours=1))
        tokens[name] = str(token)
    return tokens


if __name__ == "__main__":
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
    print(json.dumps(fill()))
