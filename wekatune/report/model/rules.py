"""The rules that stand beside a model."""

from wekatune.model.rules import Rules
from wekatune.report.model.subgroups import rate_cell
from wekatune.report.render.blocks import Block, Cell, ReportTable, count, number


def rule_blocks(name: str, rules: Rules, positive: str | None) -> list[Block]:
    rows: list[list[Cell]] = []
    for rule in rules.rules:
        text = f'{", and ".join(rule.conditions)} → "{rule.answer}"'
        if positive is None and rule.label != rule.answer:
            text += f' (the rates are of "{rule.label}")'
        rows.append([text, count(rule.rows), rate_cell(rule.rate), number(rule.by_the_model, ".0%")])
    columns = ["rows where → answer", "held-out rows", f"truly {positive or 'that class'}", "the model says"]
    note = (
        "A rule's answer comes from the training rows, by the model's own threshold or costs. In brackets is the 95% "
        'interval. "The model says" is its mean probability for those rows.'
    )
    total = sum(rule.rows for rule in rules.rules)
    introduction = (
        "These rules come from a small decision tree. They are a simple picture of the data, and not the model itself. "
        f"On {total:,} rows that neither had seen, they give the model's answer for {rules.agreement:.0%}. There they "
        f"get {rules.error:.1%} wrong, and the model {rules.models_error:.1%}."
    )
    return [introduction, ReportTable(f"rules-{name}", "Each row falls under one rule", columns, rows, notes=[note])]
