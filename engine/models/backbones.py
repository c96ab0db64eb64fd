"""The kinds of backbone, by name."""

from engine.errors import SortieError
from engine.models.common.backbone import Backbone
from engine.models.compact.backbone import CompactBackbone


def backbone_class(kind: str) -> type[Backbone]:
    if kind == CompactBackbone.kind:
        return CompactBackbone
    if kind in ("pretrained", "seq2seq"):  # stored recipes may have either name
        from engine.models.pretrained.backbone import PretrainedBackbone  # transformers takes seconds to import

        return PretrainedBackbone
    raise SortieError("model", f"There is no backbone “{kind}”. Choose compact or pretrained.")
