"""The businesses that cases are set in. Every domain can host every trap, so the domain says nothing."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    # Leading digits of 3.5 to 8.5 keep four significant digits fine enough for narrow margins.
    typical: float
    cv: float
    direction: str = "up"
    needs_days: int = 1
    is_rate: bool = False

    @property
    def sign(self) -> int:
        """Turns a relative change into a gain, and back."""
        return 1 if self.direction == "up" else -1

    @property
    def decimals(self) -> int:
        return max(0, 3 - math.floor(math.log10(self.typical)))

    @property
    def sd_over_mean(self) -> float | None:
        """None for a rate, whose mean gives its spread."""
        return None if self.is_rate else self.cv

    def sd(self, mean: float) -> float:
        return math.sqrt(mean * (1 - mean)) if self.is_rate else mean * self.cv


@dataclass(frozen=True)
class Domain:
    name: str
    value: Metric
    proxy: Metric
    per_event: Metric
    ratio: Metric
    long_goal: Metric
    guardrails: tuple[Metric, Metric]
    segments: tuple[tuple[str, str], ...]
    narrow_group: str
    action: str
    supply: str
    peak_starts: tuple[int, int]
    changes: tuple[str, ...]
    # The primary and the guardrail of the raw level.
    counted: Metric
    summed: Metric


LONG_GUARDRAIL = Metric("day60_retention", 0.62, 0.78, needs_days=60, is_rate=True)
EARLY_RETENTION = Metric("day7_retention", 0.81, 0.48, needs_days=7, is_rate=True)
SECONDARIES = (
    Metric("app_opens", 8.2, 1.1),
    Metric("profile_views", 0.74, 1.9),
    Metric("referrals_sent", 0.052, 4.6),
    Metric("emails_opened", 3.8, 1.3),
    Metric("ratings_given", 0.46, 2.2),
    Metric("push_taps", 0.66, 1.8),
)
OUTSIDE_EVENTS = (
    "competitor outage",
    "national strike",
    "viral news story",
    "rival's price spike",
    "severe storms",
)

_TENURE = ("new", "returning")
_DEVICE = ("mobile", "desktop")

DOMAINS = (
    Domain(
        "online_retail",
        value=Metric("revenue_per_user", 46, 1.9),
        proxy=Metric("product_clicks", 38, 1.3),
        per_event=Metric("seconds_per_product_view", 41, 1.3),
        ratio=Metric("revenue_per_session", 5.4, 1.8),
        long_goal=Metric("margin_90d", 39, 1.7, needs_days=90),
        guardrails=(Metric("page_load_ms", 820, 0.5, "down"), Metric("delivery_days", 3.7, 0.5, "down")),
        segments=(_TENURE, _DEVICE),
        narrow_group="loyalty club members",
        action="filled a basket",
        supply="limited stock",
        peak_starts=(11, 6),
        changes=("Product page layout", "Recommendation shelf", "Search ranking model", "Size guide panel"),
        counted=Metric("buyers", 0.16, 2.3, is_rate=True),
        summed=Metric("refund_usd", 2.4, 2.0, "down"),
    ),
    Domain(
        "food_delivery",
        value=Metric("spend_per_user", 64, 1.4),
        proxy=Metric("menu_views", 43, 1.2),
        per_event=Metric("dishes_seen_per_menu", 7.6, 1.2),
        ratio=Metric("orders_per_session", 0.37, 1.3),
        long_goal=Metric("profit_90d", 36, 1.6, needs_days=90),
        guardrails=(Metric("delivery_minutes", 37, 0.45, "down"), Metric("app_start_ms", 740, 0.5, "down")),
        segments=(_TENURE, ("urban", "suburban")),
        narrow_group="students in one city",
        action="opened a menu",
        supply="couriers",
        peak_starts=(1, 4),
        changes=("Restaurant list order", "Reorder shortcut", "Menu photo grid", "Meal bundle offers"),
        counted=Metric("orderers", 0.24, 1.8, is_rate=True),
        summed=Metric("late_minutes", 1.9, 1.6, "down"),
    ),
    Domain(
        "ad_network",
        value=Metric("ad_revenue_per_user", 4.3, 1.6),
        proxy=Metric("ad_clicks", 5.8, 1.5),
        per_event=Metric("view_seconds_per_ad", 4.6, 1.3),
        ratio=Metric("revenue_per_1000_views", 7.2, 1.5),
        long_goal=Metric("net_revenue_90d", 7.9, 1.6, needs_days=90),
        guardrails=(Metric("articles_read", 42, 0.7), Metric("render_ms", 460, 0.5, "down")),
        segments=(_DEVICE, ("signed_in", "guest")),
        narrow_group="readers of the sports section",
        action="clicked an ad",
        supply="advertiser budgets",
        peak_starts=(10, 28),
        changes=("Auction floor model", "Native ad card", "Slot placement rules", "Ad relevance ranker"),
        counted=Metric("clickers", 0.14, 2.5, is_rate=True),
        summed=Metric("pages_read", 3.6, 1.4),
    ),
    Domain(
        "ride_hailing",
        value=Metric("fares_per_user", 57, 1.5),
        proxy=Metric("price_checks", 7.7, 1.2),
        per_event=Metric("ms_per_price_quote", 640, 1.2, "down"),
        ratio=Metric("rides_per_search", 0.44, 1.2),
        long_goal=Metric("margin_90d", 41, 1.6, needs_days=90),
        guardrails=(Metric("pickup_minutes", 5.6, 0.55, "down"), Metric("map_load_ms", 690, 0.5, "down")),
        segments=(_TENURE, ("ios", "android")),
        narrow_group="business accounts in the capital",
        action="requested a ride",
        supply="drivers",
        peak_starts=(6, 20),
        changes=("Booking screen flow", "Pickup point picker", "Fare estimate service", "Saved places list"),
        counted=Metric("riders", 0.26, 1.7, is_rate=True),
        summed=Metric("wait_minutes", 2.2, 1.5, "down"),
    ),
    Domain(
        "customer_support",
        value=Metric("support_cost_per_user", 5.2, 1.8, "down"),
        proxy=Metric("help_articles_opened", 3.9, 1.4),
        per_event=Metric("seconds_per_help_step", 48, 1.3, "down"),
        ratio=Metric("agent_minutes_per_ticket", 8.1, 1.3, "down"),
        long_goal=Metric("service_cost_90d", 8.3, 1.7, "down", needs_days=90),
        guardrails=(Metric("satisfaction_score", 68, 0.35), Metric("first_reply_minutes", 44, 0.7, "down")),
        segments=(("free", "paid"), _DEVICE),
        narrow_group="enterprise administrators",
        action="opened the help centre",
        supply="support agents",
        peak_starts=(3, 1),
        changes=("Help centre search", "Guided troubleshooter", "Ticket routing rules", "Contact form steps"),
        counted=Metric("complainers", 0.18, 2.1, "down", is_rate=True),
        summed=Metric("queue_minutes", 1.7, 1.8, "down"),
    ),
    Domain(
        "payments",
        value=Metric("processing_cost_per_user", 3.8, 1.6, "down"),
        proxy=Metric("routing_retries", 4.4, 1.5, "down"),
        per_event=Metric("ms_per_payment", 710, 1.2, "down"),
        ratio=Metric("fees_per_payment", 0.42, 1.3, "down"),
        long_goal=Metric("chargeback_cost_90d", 0.68, 2.4, "down", needs_days=90),
        guardrails=(Metric("payments_completed", 36, 0.7), Metric("checkout_seconds", 39, 0.55, "down")),
        segments=(("domestic", "foreign"), _TENURE),
        narrow_group="premium card holders",
        action="saved a card",
        supply="low-fee bank quota",
        peak_starts=(11, 10),
        changes=("Bank routing model", "Retry schedule", "Card check flow", "Wallet default option"),
        counted=Metric("declined", 0.15, 2.4, "down", is_rate=True),
        summed=Metric("payments", 2.8, 1.3),
    ),
)
