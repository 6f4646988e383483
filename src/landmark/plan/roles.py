"""What each event type means to the business. A role switches a family of features on."""

from typing import Any, ClassVar

from landmark.plan.base import Declaration, Words, key

# Landmark's own campaigns write these two types, whatever else has their roles.
_OWN_TYPES = {"action": "contact", "holdout": "holdout"}


class EventRoles(Declaration):
    """Your own names for each kind of event. A type without a role counts as usage.

    A role that you list replaces its default types, and takes its own types away from the other roles.
    """

    null_means: ClassVar[dict[str, Any]] = {
        role: [] for role in ("purchase", "return", "billing", "experience", "action", "holdout")
    }

    purchase: Words = key(["purchase", "order", "transaction"], "An order, or one line of it.")
    returns: Words = key(["return", "cancellation", "refund"], "A purchase that is undone.", alias="return")
    billing: Words = key(
        ["payment", "payment_failed", "delinquency", "price_change"], "Something that happens to a bill."
    )
    experience: Words = key(
        ["complaint", "ticket_opened", "ticket_resolved", "outage"], "Trouble that a customer had."
    )
    action: Words = key(["contact", "discount"], "Something that you did to a customer. `contact` always is.")
    holdout: Words = key(["holdout"], "A contact that was withheld at random. `holdout` always is.")

    def types(self) -> dict[str, list[str]]:
        """Each role, under the name that a user writes, with the event types that have it."""
        declared = {name: list(getattr(self, name)) for name in self.model_fields_set}
        for role, own_type in _OWN_TYPES.items():
            if role in declared and own_type not in declared[role]:
                declared[role].append(own_type)
        claimed = {each for types in declared.values() for each in types}
        return {
            field.alias or name: declared.get(name, [each for each in field.default if each not in claimed])
            for name, field in type(self).model_fields.items()
        }
