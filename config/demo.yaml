# The same rules on data that needs no download.
results: results/demo

study:
  datasets: [digits]
  repeats: 2

audit:
  cases: [adult, compas, compas-battery, compas-possession, compas-uniform]
  simulation: {draws: 200}

# With `counts`, a case reads no file.
cases:
  adult: {counts: [14423, 1769], reference_counts: [22732, 9918]}
  compas: {counts: [1623, 1705, 2479], reference_counts: [436, 909, 2732]}
  compas-battery: {counts: [106, 201, 452], reference_counts: [38, 104, 558]}
  compas-possession: {counts: [211, 148, 169], reference_counts: [84, 141, 313]}
  compas-uniform: {counts: [1623, 1705, 2479]}
