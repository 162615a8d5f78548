"""LightGBM's trees as arrays, so that inference avoids its one-second import."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray


class Trees(NamedTuple):
    """A node is (feature, threshold, lower child, upper child, value). A leaf is its own child."""

    roots: list[int]
    nodes: list[list[float]]

    @classmethod
    def from_booster(cls, booster: Any) -> Self:
        nodes: list[list[float]] = []

        def add_node(node: dict[str, Any]) -> int:
            if "leaf_value" in node:
                nodes.append([0, 0, len(nodes), len(nodes), node["leaf_value"]])
            else:
                children = add_node(node["left_child"]), add_node(node["right_child"])
                nodes.append([node["split_feature"], node["threshold"], *children, 0])
            return len(nodes) - 1

        return cls(
            [add_node(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"]], nodes
        )

    def __call__(self, features: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return each tree's value for each row: (trees, rows)."""
        columns = np.ascontiguousarray(features.T)

        def evaluate_node(node_id: int) -> Any:
            feature, threshold, lower, upper, value = self.nodes[node_id]
            if lower == node_id:
                return value
            is_low = columns[int(feature)] <= threshold
            return np.where(is_low, evaluate_node(int(lower)), evaluate_node(int(upper)))

        outputs = np.zeros((len(self.roots), len(features)))
        for row, root in zip(outputs, self.roots, strict=True):
            row[:] = evaluate_node(root)
        return outputs
