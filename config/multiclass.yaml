# More than two classes: random shares of 3, 5 and 10 classes, with 120 models for each.
results: results/multiclass

study:
  splits: [random 3, random 5, random 10]
  sets: 120
  repeats: 1

audit:
  cases: []
