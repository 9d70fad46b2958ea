# The two papers. config/README.md explains every key.
results: results
mirror: null
companions: [multiclass, models]  # Runs inside `results` whose findings the report also shows.

study:
  datasets: [mnist, fashion-mnist]
  splits: ["50/50", "45/55", "40/60", "35/65", "30/70", "25/75"]
  repeats: 4
  seed: 0
  training_size: fixed
  minority: alternate
  shards: null  # 1 on this machine, and 9 on a cluster.
  sets: 45  # Of classes, for a split such as "60/30/10" or "random 5".
  model:
    kind: network
    class_weights: false
    hidden_units: 512
    dropout: 0.2
    learning_rate: 0.001
    batch_size: 32
    max_epochs: 20
    patience: 0
  compare: {}

audit:
  alpha: 0.05
  cases: null  # The paper's five, unless you study only datasets of your own.
  simulation: {draws: 1000, seed: 0}
  tables: {}

# Only the targets `check_screen`, `check_audit` and `check_intervals` read this section.
checks:
  screen:
    datasets: [mnist, fashion-mnist, digits]
    repeats: 4
    tables:
      [adult, compas, satellite, vehicle, attrition, hmda, arrests, health-insurance, churn, hpc,
       yeast, splice, page-blocks, nursery, credit, telco, cells, swiss-labor, orange-juice, wells,
       chile, contraceptive, car, flare, banking77]
    groups:  # Those of the tables that are also checked by group.
      [adult, compas, attrition, hmda, arrests, health-insurance,
       credit, telco, swiss-labor, chile, contraceptive]
    draws: 200  # Tables with random groups, of each kind.
  audit: {draws: 1000, seed: 0}
  intervals: {draws: 4000, seed: 0}

# The rest are catalogues, from which the lists above select.
datasets:
  mnist: {title: MNIST, source: mnist}
  fashion-mnist:
    title: Fashion-MNIST
    source: fashion-mnist
    class_names:
      [T-shirt, Trouser, Pullover, Dress, Coat, Sandal, Shirt, Sneaker, Bag, Ankle boot]
  digits: {title: Digits, bundled: digits}
  satellite: {title: Satellite, source: tabular, file: satellite.csv, label: classes}
  vehicle: {title: Vehicle, source: tabular, file: vehicle.csv, label: Class}

cases:
  adult:
    title: "Adult: women against men"
    source: adult
    columns:
      [age, workclass, fnlwgt, education, education-num, marital-status, occupation,
       relationship, race, sex, capital-gain, capital-loss, hours-per-week, native-country, income]
    outcome: income
    categories: ["<=50K", ">50K"]
    group: sex
    tested: Female
    reference: Male
  compas:
    <<: &compas
      source: compas
      outcome: score_text
      categories: [High, Medium, Low]
      group: race
      tested: African-American
    title: "COMPAS: African-American against Caucasian"
    reference: Caucasian
  compas-battery:
    <<: *compas
    title: "COMPAS: battery charges"
    reference: Caucasian
    where: ["c_charge_desc=Battery"]
  compas-possession:
    <<: *compas
    title: "COMPAS: possession charges"
    reference: Caucasian
    where: ["c_charge_desc~Possession", "c_charge_desc!~Aggravated"]
  compas-uniform:
    <<: *compas
    title: "COMPAS: African-American against uniform"
    weights: [1, 1, 1]

# Hashes are SHA-256 of the decompressed content.
sources:
  mnist:
    credit: MNIST, by LeCun, Cortes and Burges (CC BY-SA 3.0)
    addresses:
      - https://storage.googleapis.com/cvdf-datasets/mnist/
      - https://ossci-datasets.s3.amazonaws.com/mnist/
    files:
      train-images-idx3-ubyte.gz: ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db
      train-labels-idx1-ubyte.gz: 65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5
      t10k-images-idx3-ubyte.gz: 0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7
      t10k-labels-idx1-ubyte.gz: ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2
  fashion-mnist:
    credit: Fashion-MNIST, by Zalando Research (MIT)
    addresses:
      - https://storage.googleapis.com/tensorflow/tf-keras-datasets/
      - https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion/
    files:
      train-images-idx3-ubyte.gz: c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888
      train-labels-idx1-ubyte.gz: bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9
      t10k-images-idx3-ubyte.gz: 5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b
      t10k-labels-idx1-ubyte.gz: 0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34
  adult:
    credit: Adult, by Becker and Kohavi, UCI repository (CC BY 4.0)
    addresses:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/adult/
      - https://archive.ics.uci.edu/static/public/2/adult.zip
    files:
      adult.data: 5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d
      adult.test: a2a9044bc167a35b2361efbabec64e89d69ce82d9790d2980119aac5fd7e9c05
  compas:
    credit: COMPAS, by ProPublica (no licence stated)
    addresses:
      - https://raw.githubusercontent.com/propublica/compas-analysis/bafff5da3f2e45eca6c2d5055faad269defd135a/
    files:
      compas-scores.csv: c9864c9e48c0a9e32ab23f7ad05a454d7624a4625c2a54d4447921de544fd8a2
  text/banking77:
    credit: Banking77, by Casanueva et al. 2020, PolyAI (CC BY 4.0)
    addresses:
      - https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data/
    files:
      train.csv: b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b
  tabular:
    credit: Statlog Landsat and Statlog Vehicle Silhouettes (Turing Institute), UCI repository
    addresses: []  # Exported from the R package mlbench; they come from a mirror.
    files:
      satellite.csv: 603e183b8f6bbe3fb29b7c6fca0b82ca6a6566ede94ebe41af251a45ad7e4ce4
      vehicle.csv: 59a1210827b420739cc22b6678960a74fe622d927d2a6114c94b229b2a38fe2f
