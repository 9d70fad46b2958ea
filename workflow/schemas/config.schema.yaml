$schema: https://json-schema.org/draft/2020-12/schema
description: The config of the prebias pipeline, after merging onto config/config.yaml.
type: object
additionalProperties: false
required: [results, study, audit, checks, datasets, cases, sources]

$defs:
  text: {type: string, minLength: 1}
  texts: {type: array, items: {$ref: "#/$defs/text"}}
  text_or_texts: {type: [string, array], items: {$ref: "#/$defs/text"}}
  label: {type: [string, integer]}
  labels: {type: array, items: {$ref: "#/$defs/label"}}
  count: {type: integer, minimum: 1}
  counts: {type: array, items: {type: integer, minimum: 0}}
  seed: {type: integer, minimum: 0}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  model:
    type: object
    additionalProperties: false
    properties:
      kind: {$ref: "#/$defs/text", description: "network, linear, convolutional, or file.py:function."}
      class_weights: {type: boolean, description: Make every class count alike in the loss.}
      hidden_units: {$ref: "#/$defs/count"}
      dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      learning_rate: {type: number, exclusiveMinimum: 0}
      batch_size: {$ref: "#/$defs/count"}
      max_epochs: {$ref: "#/$defs/count"}
      patience: {type: integer, minimum: 0, description: As in Keras's EarlyStopping.}
  simulation:
    type: object
    additionalProperties: false
    properties:
      draws: {$ref: "#/$defs/count", description: Simulated tables per setting.}
      seed: {$ref: "#/$defs/seed"}

properties:
  results: {type: string, pattern: "^[^{}]+$", description: The folder for tables and figures.}
  mirror: {type: [string, "null"], description: A folder or URL laid out as <source>/<file>.}
  companions: {$ref: "#/$defs/texts", description: Runs inside `results` that the report also shows.}

  study:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/texts", description: Names from the catalogue `datasets`.}
      splits: {$ref: "#/$defs/texts", minItems: 1, description: 'Such as "30/70", "60/30/10" or "random 5".'}
      repeats: {$ref: "#/$defs/count", description: Models per pair and split.}
      seed: {$ref: "#/$defs/seed"}
      training_size: {enum: [fixed, majority], description: One total for all splits or a whole majority.}
      minority: {enum: [alternate, first, second], description: Which class of a pair is thinned.}
      shards: {type: [integer, "null"], minimum: 1, description: Training jobs per dataset and split.}
      sets: {$ref: "#/$defs/count", description: Sets of classes for each split that is not a pair.}
      model: {$ref: "#/$defs/model"}
      compare:
        description: Further models by name, each given as changes to `model`.
        type: object
        propertyNames: {$ref: "#/$defs/text"}
        additionalProperties: {$ref: "#/$defs/model"}

  audit:
    type: object
    additionalProperties: false
    properties:
      alpha: {$ref: "#/$defs/share"}
      cases: {type: [array, "null"], items: {$ref: "#/$defs/text"}, description: Names from the catalogue `cases`.}
      simulation: {$ref: "#/$defs/simulation"}
      tables:
        description: Your own tables to audit. Keys are named as the options of `prebias audit`.
        type: object
        propertyNames: {$ref: "#/$defs/text"}
        additionalProperties:
          type: object
          additionalProperties: false
          required: [file]
          properties:
            file: {$ref: "#/$defs/text"}
            outcome: {$ref: "#/$defs/text"}
            group: {$ref: "#/$defs/text_or_texts"}
            reference: {type: [string, integer, array], items: {$ref: "#/$defs/label"}}
            favourable: {$ref: "#/$defs/label"}
            favorable: {$ref: "#/$defs/label"}
            within: {$ref: "#/$defs/text_or_texts"}
            unit: {$ref: "#/$defs/text"}
            weight: {$ref: "#/$defs/text"}
            survey_weight: {$ref: "#/$defs/text"}
            min_gap: {type: number, exclusiveMinimum: 0, maximum: 100}
            where: {$ref: "#/$defs/text_or_texts"}
            expected: {type: object, additionalProperties: {type: number}}
            bins: {type: object, additionalProperties: {type: [integer, array], items: {type: number}}}
            merge_twins: {type: boolean}
            alpha: {$ref: "#/$defs/share"}
            columns: {$ref: "#/$defs/texts"}
            sheet: {$ref: "#/$defs/text"}
            encoding: {$ref: "#/$defs/text"}
            decimal: {enum: [".", ","]}
            quotes: {enum: [cells, text]}
            missing: {$ref: "#/$defs/texts", description: Further words for missing.}
            types: {type: object, additionalProperties: {enum: [number, code, word]}}

  checks:
    type: object
    additionalProperties: false
    properties:
      screen:
        type: object
        additionalProperties: false
        properties:
          datasets: {$ref: "#/$defs/texts", minItems: 1}
          repeats: {$ref: "#/$defs/count"}
          tables: {type: array, items: {type: string, pattern: "^[\\w-]+$"}}
          groups: {type: array, items: {type: string, pattern: "^[\\w-]+$"}}
          draws: {$ref: "#/$defs/count"}
      audit: {$ref: "#/$defs/simulation"}
      intervals: {$ref: "#/$defs/simulation"}

  datasets:
    type: object
    propertyNames: {$ref: "#/$defs/text"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        title: {$ref: "#/$defs/text"}
        source: {type: [string, "null"], description: An entry of `sources`; IDX files unless `file` names one.}
        bundled: {enum: [digits]}
        file: {$ref: "#/$defs/text", description: "A table, an NPZ or NPY file, or a folder of images."}
        label: {$ref: "#/$defs/text", description: The column or array of labels.}
        test_file: {$ref: "#/$defs/text", description: "Test rows, in the same form as `file`."}
        test_share: {$ref: "#/$defs/share", default: 0.2}
        ignore: {$ref: "#/$defs/texts", description: Columns that are not features.}
        keep: {$ref: "#/$defs/text_or_texts", description: Suspects or IDs that are real features.}
        unit: {$ref: "#/$defs/text", description: "The column that names the person, or none."}
        classes: {$ref: "#/$defs/labels", minItems: 2, description: Study only these classes.}
        max_pairs: {$ref: "#/$defs/count", description: Study a seeded sample of the pairs.}
        class_names: {$ref: "#/$defs/texts", description: "Names to show for classes 0, 1, 2 and so on."}
        columns: {$ref: "#/$defs/texts", description: Column names for a table with no header.}
        sheet: {$ref: "#/$defs/text"}
        encoding: {$ref: "#/$defs/text"}
        decimal: {enum: [".", ","]}
        quotes: {enum: [cells, text]}
        missing: {$ref: "#/$defs/texts", description: Further words for missing.}
        types: {type: object, additionalProperties: {enum: [number, code, word]}}

  cases:
    type: object
    propertyNames: {$ref: "#/$defs/text"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [categories]
      dependentRequired:
        source: [outcome, group, tested]
      properties:
        title: {$ref: "#/$defs/text"}
        source: {$ref: "#/$defs/text"}
        columns: {$ref: "#/$defs/texts"}
        outcome: {$ref: "#/$defs/text"}
        categories: {$ref: "#/$defs/texts", minItems: 2, description: Other outcomes are left out.}
        group: {$ref: "#/$defs/text"}
        tested: {$ref: "#/$defs/text"}
        reference: {$ref: "#/$defs/text", description: The group whose shares are the null.}
        weights: {type: array, items: {type: number, minimum: 0}, description: The null itself.}
        where: {$ref: "#/$defs/texts"}
        counts: {$ref: "#/$defs/counts", description: The tested group's counts; no file is read.}
        reference_counts: {$ref: "#/$defs/counts"}

  sources:
    type: object
    propertyNames: {pattern: "^\\w[\\w.-]*(/\\w[\\w.-]*)?$"}
    additionalProperties:
      type: object
      additionalProperties: false
      required: [addresses, files]
      properties:
        credit: {$ref: "#/$defs/text"}
        addresses: {$ref: "#/$defs/texts", description: "Prefixes for each file name, or zip archives."}
        files:
          type: object
          propertyNames: {pattern: "^\\w[\\w.-]*$"}
          additionalProperties: {type: string, pattern: "^[0-9a-f]{64}$"}
