# Other models and class weights, beside the paper's network, on a sample of the pairs.
results: results/models

study:
  splits: ["50/50", "25/75", "5/95"]
  compare:
    Linear: {kind: linear}
    Convolutional: {kind: convolutional}
    Weighted network: {class_weights: true}
    Weighted linear: {kind: linear, class_weights: true}

datasets:
  mnist: {max_pairs: 10}
  fashion-mnist: {max_pairs: 10}

audit:
  cases: []
