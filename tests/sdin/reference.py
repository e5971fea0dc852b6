"""Zhang et al.'s equations 1 to 17 as plain loops, one vector at a time. It shares only parameters with the model."""

import math

import torch

CLASSES = ["CT+", "PS+", "CT-", "PS-", "Uu"]
INFERENCES = ["SP", "RF", "CJ", "UK"]
TABLE_1 = {
    "CT+": ["SP", "CJ", "RF", "CJ", "UK"],
    "PS+": ["CJ", "SP", "CJ", "RF", "UK"],
    "CT-": ["RF", "CJ", "SP", "CJ", "UK"],
    "PS-": ["CJ", "RF", "CJ", "SP", "UK"],
    "Uu": ["UK", "UK", "UK", "UK", "UK"],
}


def table_1(row, column):
    return INFERENCES.index(TABLE_1[row][CLASSES.index(column)])


def affine(layer, x):
    return layer.weight @ x + layer.bias


def hub_of(p, s_h, label_h, premises, layers, without):
    if not premises:
        return torch.zeros_like(s_h)

    def biaffine(ends):
        stacked = torch.stack(ends)
        alpha = torch.softmax((stacked @ p.w2.weight) @ s_h + stacked @ p.u, 0)  # 2
        return sum(a * e for a, e in zip(alpha, ends, strict=True))  # 3

    if "EH" in without:
        ends = [s for s, _ in premises]
        hub = sum(ends)
    else:
        kinds = [table_1(label, label_h) for _, label in premises]
        features = [affine(p.feature, s_h.new_tensor([kind, kinds.count(kind)])) for kind in kinds]
        ends = [affine(p.w1, torch.cat([s, f])) for (s, _), f in zip(premises, features, strict=True)]  # 1
        hub = biaffine(ends)
    for _ in range(0 if "MS" in without else layers):
        gates = [torch.sigmoid(hub @ e) for e in ends]  # 4
        ends = [g * e + (1 - g) * hub for g, e in zip(gates, ends, strict=True)]  # 5
        average = sum(ends) / len(ends)  # 6
        hub = p.balance * biaffine(ends) + (1 - p.balance) * average  # 7
    return hub


def forward(network, vectors, labels, layers=2, without=()):
    """For one document: the probabilities of equations 16 [n, 4] and 17 [5], and Figure 3's scores [n]."""
    p, a = network.interaction, network.aggregation
    mentions = list(zip(vectors, labels, strict=True))
    inference, rows, scores = [], [], []
    for i, (s, label) in enumerate(mentions):
        h = hub_of(p, s, label, mentions[:i] + mentions[i + 1 :], layers, without)
        r = h if "ER" in without else torch.tanh(affine(p.w3, torch.cat([s, h, s * h, abs(s - h)])))  # 8, 9
        inference.append(torch.softmax(affine(network.inference_head, r), 0))  # 16
        v = a.values.weight[CLASSES.index(label)]
        if "GM" in without:
            g = torch.cat([s, v, r])
            scores.append(s.new_ones(()))
        else:
            mask = torch.sigmoid(torch.tanh(affine(a.w4, r)))  # 10
            g = torch.cat([mask * s, mask * v, mask * r])  # 11
            scores.append(mask.mean())
        rows.append(affine(a.w5, g))  # 12
    if "IA" in without:
        pooled = sum(rows)
    else:
        q, k, v = (torch.stack([w @ row for row in rows]) for w in a.qkv.weight.chunk(3))  # 14
        attended = torch.softmax(q @ k.T / math.sqrt(q.shape[1]), 1) @ v  # 13
        pooled = sum(attended) / len(rows)  # 15
    weights = torch.stack(scores) / sum(scores)
    return torch.stack(inference), torch.softmax(affine(network.document_head, pooled), 0), weights  # 17
