title: Constituency parsers with spacy-rsmm
description: >-
  Train parsers on the LDC's treebanks, or rebuild the shipped models from open data.
  docs/workflows.md describes each workflow. Change a variable with --vars.NAME VALUE.

vars:
  gpu_id: -1
  # Train all but zh_base and the papers' models in bfloat16. It needs a GPU, AVX-512 BF16 or AMX.
  bfloat16: false
  version: 0.1.0
  # Where the treebanks are. The open ones are fetched into their folder if they are not there.
  ptb: assets/ptb
  ctb: assets/ctb
  open: assets/open
  open_host: https://github.com
  # The open texts, which are fetched likewise.
  open_texts: assets/texts
  # NLTK's sample of the Penn Treebank, whose first half is a dev set.
  news: assets/nltk_data/corpora/treebank/combined
  # More files like scripts/models/constructions.tsv, which are scored and never learned from.
  constructions: assets/constructions
  # The models that `score-dev` compares.
  models: en_tiny en_small en_base
  # The model that `ship` and `evaluate` work on.
  model: en_small
  # The model that labels text for the smaller ones, and how many words of the open texts.
  teacher: en_base
  label_words: 4000000
  # The BERT that en_tiny is cut from, and how many of its subwords are kept.
  tiny_encoder: sentence-transformers/all-MiniLM-L6-v2
  tiny_subwords: 19000
  # The encoder that is cut for the comparison with benepar, and the steps between its evaluations.
  icon_encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  icon_pass: 250
  # How many paragraphs to compose for the sentence model.
  senter_size: 50000
  # Which config each workflow trains.
  ptb_config: ../configs/ptb.cfg
  ctb_config: ../configs/ctb.cfg
  ctb_joint_config: ../configs/ctb_joint.cfg
  en_tiny_config: configs/en_tiny.cfg
  en_tiny_distil_config: configs/en_small_distil.cfg
  en_small_config: configs/en_small.cfg
  en_small_distil_config: configs/en_small_distil.cfg
  en_base_config: configs/en_base.cfg
  id_base_config: configs/id_base.cfg
  zh_base_config: configs/zh_base.cfg
  # Changes to the config that is trained, such as "training.max_steps=500 system.seed=1".
  overrides: ""
  distil_overrides: "" # for a second stage, which keeps the encoder of the first
  # The run that `resume` continues.
  run: training/ptb
  # Multiplies the experiments' numbers of steps.
  scale: 1.0

directories: [corpus, training, metrics, packages]

workflows:
  ptb: [convert-ptb, train-ptb, evaluate-ptb, package-ptb]
  ctb: [convert-ctb, train-ctb, evaluate-ctb, package-ctb]
  ctb-joint: [convert-ctb-joint, train-ctb-joint, evaluate-ctb-joint, package-ctb-joint]
  open-zh: [fetch-open, convert-open, train-zh_base, finish-zh_base]
  open-id: [fetch-open, convert-open, learn-id_words, train-id_base, finish-id_base]
  senter: [fetch-open, convert-open, fetch-texts, train-senter, evaluate-senter]
  label: [fetch-open, convert-open, fetch-texts, sample-sentences, label-sentences, shorten-sentences]
  distil-tiny:
    [fetch-open, convert-open, make-kinds, cut-vocabulary, start-en_tiny,
     fetch-texts, sample-sentences, label-sentences, shorten-sentences, train-en_tiny, finish-en_tiny]
  distil-small:
    [fetch-open, convert-open, make-kinds, start-en_small,
     fetch-texts, sample-sentences, label-sentences, shorten-sentences, train-en_small, finish-en_small]
  distil-base: [fetch-open, convert-open, make-kinds, train-en_base, finish-en_base]
  finish: [ship, evaluate]
  score: [fetch-open, convert-open, fetch-texts, sample-sentences, score-dev]
  levers:
    [fetch-open, convert-open, fetch-texts, make-kinds, sample-sentences, label-sentences, run-levers]
  benepar: [fetch-open, convert-open, cut-encoder, run-comparison, report-comparison]
  experiments: [fetch-open, convert-open, run-experiments]

commands:
  - name: resume
    help: Continue the interrupted run in the folder --vars.run, from its last checkpoint.
    script:
      - >-
        python -m spacy rsmm train --resume --output "${vars.run}" --gpu-id ${vars.gpu_id}
        ${vars.overrides}
    no_skip: true

  # The LDC's treebanks. Converting always runs, so that it can say what is missing; the steps
  # after it are skipped when its output is unchanged.
  - name: convert-ptb
    help: Make the standard splits of the Penn Treebank.
    script:
      - python scripts/data/prepare_ldc.py ptb "${vars.ptb}" corpus/ptb
    deps: [scripts/data/prepare_ldc.py]
    outputs: [corpus/ptb/train.txt, corpus/ptb/dev.txt, corpus/ptb/test.txt]
    no_skip: true

  - name: train-ptb
    help: Train on the Penn Treebank.
    script:
      - >-
        python -m spacy rsmm train "${vars.ptb_config}" --output training/ptb
        --gpu-id ${vars.gpu_id} --paths.train corpus/ptb/train.txt --paths.dev corpus/ptb/dev.txt
        ${vars.overrides}
    deps: ["${vars.ptb_config}", corpus/ptb/train.txt, corpus/ptb/dev.txt]
    outputs: [training/ptb/model-best]

  - name: evaluate-ptb
    help: Score the best model on the test split.
    script:
      - >-
        python -m spacy rsmm evaluate training/ptb/model-best corpus/ptb/test.txt
        --output metrics/ptb.json --predictions metrics/ptb.txt --gpu-id ${vars.gpu_id}
    deps: [training/ptb/model-best, corpus/ptb/test.txt]
    outputs: [metrics/ptb.json, metrics/ptb.txt]

  - name: package-ptb
    help: Build the wheel of en_rsmm_ptb.
    script:
      - >-
        python -m spacy package training/ptb/model-best packages
        --name rsmm_ptb --version ${vars.version} --build wheel --force
    deps: [training/ptb/model-best]
    outputs: ["packages/en_rsmm_ptb-${vars.version}/dist"]

  - name: convert-ctb
    help: Make the standard splits of the Chinese Treebank.
    script:
      - python scripts/data/prepare_ldc.py ctb "${vars.ctb}" corpus/ctb
    deps: [scripts/data/prepare_ldc.py]
    outputs: [corpus/ctb/train.txt, corpus/ctb/dev.txt, corpus/ctb/test.txt]
    no_skip: true

  - name: train-ctb
    help: Train on the Chinese Treebank.
    script:
      - >-
        python -m spacy rsmm train "${vars.ctb_config}" --output training/ctb
        --gpu-id ${vars.gpu_id} --paths.train corpus/ctb/train.txt --paths.dev corpus/ctb/dev.txt
        ${vars.overrides}
    deps: ["${vars.ctb_config}", corpus/ctb/train.txt, corpus/ctb/dev.txt]
    outputs: [training/ctb/model-best]

  - name: evaluate-ctb
    help: Score the best model on the test split.
    script:
      - >-
        python -m spacy rsmm evaluate training/ctb/model-best corpus/ctb/test.txt
        --output metrics/ctb.json --predictions metrics/ctb.txt --gpu-id ${vars.gpu_id}
    deps: [training/ctb/model-best, corpus/ctb/test.txt]
    outputs: [metrics/ctb.json, metrics/ctb.txt]

  - name: package-ctb
    help: Build the wheel of zh_rsmm_ctb.
    script:
      - >-
        python -m spacy package training/ctb/model-best packages
        --name rsmm_ctb --version ${vars.version} --build wheel --force
    deps: [training/ctb/model-best]
    outputs: ["packages/zh_rsmm_ctb-${vars.version}/dist"]

  - name: convert-ctb-joint
    help: Make the standard splits of the Chinese Treebank, for the joint model.
    script:
      - python scripts/data/prepare_ldc.py ctb-joint "${vars.ctb}" corpus/ctb_joint
    deps: [scripts/data/prepare_ldc.py]
    outputs: [corpus/ctb_joint/train.txt, corpus/ctb_joint/dev.txt, corpus/ctb_joint/test.txt]
    no_skip: true

  - name: train-ctb-joint
    help: Train on the Chinese Treebank, for the joint model.
    script:
      - >-
        python -m spacy rsmm train "${vars.ctb_joint_config}" --output training/ctb_joint
        --gpu-id ${vars.gpu_id} --paths.train corpus/ctb_joint/train.txt
        --paths.dev corpus/ctb_joint/dev.txt ${vars.overrides}
    deps: ["${vars.ctb_joint_config}", corpus/ctb_joint/train.txt, corpus/ctb_joint/dev.txt]
    outputs: [training/ctb_joint/model-best]

  - name: evaluate-ctb-joint
    help: Score the best model on the test split, from raw characters.
    script:
      - >-
        python -m spacy rsmm evaluate training/ctb_joint/model-best corpus/ctb_joint/test.txt --raw
        --output metrics/ctb_joint.json --predictions metrics/ctb_joint.txt --gpu-id ${vars.gpu_id}
    deps: [training/ctb_joint/model-best, corpus/ctb_joint/test.txt]
    outputs: [metrics/ctb_joint.json, metrics/ctb_joint.txt]

  - name: package-ctb-joint
    help: Build the wheel of zh_rsmm_ctb_joint.
    script:
      - >-
        python -m spacy package training/ctb_joint/model-best packages
        --name rsmm_ctb_joint --version ${vars.version} --build wheel --force
    deps: [training/ctb_joint/model-best]
    outputs: ["packages/zh_rsmm_ctb_joint-${vars.version}/dist"]

  # The open treebanks, and the models that are shipped with spacy-rsmm.
  - name: fetch-open
    help: Clone MASC, CRAFT, GUM, MCTB and ICON, unless the folder --vars.open has them.
    script:
      - python scripts/data/fetch_open.py "${vars.open}" --host "${vars.open_host}"
    deps: [scripts/data/fetch_open.py]
    no_skip: true

  - name: convert-open
    help: Clean and split the open treebanks.
    script:
      - python scripts/data/prepare_open.py "${vars.open}" corpus/open
    deps:
      - "${vars.open}"
      - scripts/data/prepare_open.py
      - scripts/data/repairs
      - scripts/data/masc_held_out.txt
      - scripts/data/gum_held_out.txt
    outputs: [corpus/open]

  - name: ship
    help: Make the run of --vars.model into a small, calibrated folder with function tags and traces.
    script:
      - >-
        python -m scripts.models.ship_model "training/${vars.model}/model-best"
        "packages/${vars.model}" corpus/open
    deps: ["training/${vars.model}/model-best", corpus/open]
    outputs: ["packages/${vars.model}"]

  - name: evaluate
    help: Score the folder of --vars.model on the test sets of its language.
    script:
      - >-
        python -m scripts.models.evaluate_model "packages/${vars.model}" corpus/open metrics
        --news "${vars.news}" --gpu-id ${vars.gpu_id}
    no_skip: true

  - name: start-en_small
    help: Train the first stage of en_small, on the treebanks and the rare kinds.
    script:
      - >-
        python -m spacy rsmm train "${vars.en_small_config}" --output training/en_small_first
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.overrides}
    deps: ["${vars.en_small_config}", corpus/open, corpus/kinds.txt]
    outputs: [training/en_small_first/model-best]

  - name: train-en_small
    help: Train en_small on, with the teacher's trees that its first stage gets most wrong.
    script:
      - >-
        python -m scripts.distil.choose_trees training/en_small_first/model-best
        corpus/model_labelled corpus/chosen/en_small.txt --gpu-id ${vars.gpu_id}
      - >-
        python -m spacy rsmm train "${vars.en_small_distil_config}" --output training/en_small
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        --paths.start training/en_small_first/model-best --paths.labelled corpus/chosen/en_small.txt
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.distil_overrides}
    deps: ["${vars.en_small_distil_config}", corpus/model_labelled, training/en_small_first/model-best]
    outputs: [training/en_small/model-best]

  - name: finish-en_small
    help: Ship and evaluate en_small.
    script:
      - >-
        python -m spacy project run finish . --vars.news "${vars.news}"
        --vars.model en_small --vars.gpu_id ${vars.gpu_id}
    deps: [training/en_small/model-best]
    outputs: [packages/en_small]

  - name: cut-vocabulary
    help: Copy en_tiny's encoder with only its commonest subwords.
    script:
      - >-
        python -m scripts.distil.cut_vocabulary "${vars.tiny_encoder}" training/tiny_encoder
        --size ${vars.tiny_subwords}
    deps: [scripts/distil/cut_vocabulary.py]
    outputs: [training/tiny_encoder]

  - name: start-en_tiny
    help: Train the first stage of en_tiny, on the treebanks and the rare kinds.
    script:
      - >-
        python -m spacy rsmm train "${vars.en_tiny_config}" --output training/en_tiny_first
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open --paths.encoder training/tiny_encoder
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.overrides}
    deps: ["${vars.en_tiny_config}", corpus/open, corpus/kinds.txt, training/tiny_encoder]
    outputs: [training/en_tiny_first/model-best]

  - name: train-en_tiny
    help: Train en_tiny on, with the teacher's trees that its first stage gets most wrong.
    script:
      - >-
        python -m scripts.distil.choose_trees training/en_tiny_first/model-best
        corpus/model_labelled corpus/chosen/en_tiny.txt --gpu-id ${vars.gpu_id}
      - >-
        python -m spacy rsmm train "${vars.en_tiny_distil_config}" --output training/en_tiny
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        --paths.start training/en_tiny_first/model-best --paths.labelled corpus/chosen/en_tiny.txt
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.distil_overrides}
    deps: ["${vars.en_tiny_distil_config}", corpus/model_labelled, training/en_tiny_first/model-best]
    outputs: [training/en_tiny/model-best]

  - name: finish-en_tiny
    help: Ship and evaluate en_tiny.
    script:
      - >-
        python -m spacy project run finish . --vars.news "${vars.news}"
        --vars.model en_tiny --vars.gpu_id ${vars.gpu_id}
    deps: [training/en_tiny/model-best]
    outputs: [packages/en_tiny]

  - name: train-en_base
    help: Train en_base, on the treebanks and the rare kinds.
    script:
      - >-
        python -m spacy rsmm train "${vars.en_base_config}" --output training/en_base
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.overrides}
    deps: ["${vars.en_base_config}", corpus/open, corpus/kinds.txt]
    outputs: [training/en_base/model-best]

  - name: finish-en_base
    help: Ship and evaluate en_base.
    script:
      - >-
        python -m spacy project run finish . --vars.news "${vars.news}"
        --vars.model en_base --vars.gpu_id ${vars.gpu_id}
    deps: [training/en_base/model-best]
    outputs: [packages/en_base]

  - name: train-zh_base
    help: Train zh_base.
    script:
      - >-
        python -m spacy rsmm train "${vars.zh_base_config}" --output training/zh_base
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        ${vars.overrides}
    deps: ["${vars.zh_base_config}", corpus/open]
    outputs: [training/zh_base/model-best]

  - name: finish-zh_base
    help: Ship and evaluate zh_base, and build the wheel of zh_rsmm_base.
    script:
      - python -m spacy project run finish . --vars.model zh_base --vars.gpu_id ${vars.gpu_id}
      - >-
        python -m spacy package training/zh_base/model-best packages
        --name rsmm_base --version ${vars.version} --build wheel --force
    deps: [training/zh_base/model-best]
    outputs: [packages/zh_base]

  - name: learn-id_words
    help: Learn where Indonesian words end, and score the shipped tokenizer on the test set.
    script:
      - python -m scripts.indonesian.learn_words corpus/open/icon.train.txt packages/id_words/words.json
      - python -m scripts.indonesian.score_words corpus/open/icon.test.txt
    deps: [corpus/open, scripts/indonesian]
    outputs: [packages/id_words]

  - name: train-id_base
    help: Train id_base.
    script:
      - >-
        python -m spacy rsmm train "${vars.id_base_config}" --output training/id_base
        --gpu-id ${vars.gpu_id} --paths.corpus corpus/open
        --components.rsmm_parser.model.mixed_precision ${vars.bfloat16} ${vars.overrides}
    deps: ["${vars.id_base_config}", corpus/open]
    outputs: [training/id_base/model-best]

  - name: finish-id_base
    help: Ship and evaluate id_base.
    script:
      - python -m spacy project run finish . --vars.model id_base --vars.gpu_id ${vars.gpu_id}
    deps: [training/id_base/model-best]
    outputs: [packages/id_base]

  - name: fetch-texts
    help: Clone the open texts, unless the folder --vars.open_texts has them.
    script:
      - python scripts/data/fetch_texts.py "${vars.open_texts}" --host "${vars.open_host}"
    deps: [scripts/data/fetch_texts.py]
    no_skip: true

  - name: make-kinds
    help: Make trees of rare kinds of sentence by rule, from the phrases of MASC and GUM.
    script:
      - >-
        python -m scripts.distil.make_kinds corpus/open/masc.train.txt corpus/open/gum.train.txt
        --size 1000 --output corpus/kinds.txt
        --corpus corpus/open --constructions "${vars.constructions}"
    deps: [corpus/open, scripts/distil/make_kinds.py]
    outputs: [corpus/kinds.txt]

  - name: sample-sentences
    help: Draw sentences from every genre of the open texts, and put some aside for scoring.
    script:
      - >-
        python -m scripts.distil.sample_sentences "${vars.open_texts}" corpus/sentences.txt
        --words ${vars.label_words} --unseen corpus/unseen.txt
        --corpus corpus/open --constructions "${vars.constructions}"
    deps: [corpus/open, scripts/distil/sample_sentences.py, scripts/distil/open_texts.py]
    outputs: [corpus/sentences.txt, corpus/unseen.txt]

  - name: label-sentences
    help: Parse those sentences with the model --vars.teacher. Finished parts are kept.
    script:
      - >-
        python -m scripts.distil.label_sentences "${vars.teacher}" corpus/sentences.txt
        corpus/model_labelled/sentences --gpu-id ${vars.gpu_id}
    deps: [corpus/sentences.txt]
    outputs_no_cache: [corpus/model_labelled/sentences]
    no_skip: true

  - name: shorten-sentences
    help: Make more trees of the rare kinds, from the phrases of the teacher's trees.
    script:
      - >-
        python -m scripts.distil.make_kinds corpus/model_labelled/sentences --size 3000
        --output corpus/model_labelled/short.txt
        --corpus corpus/open --constructions "${vars.constructions}"
    deps: [corpus/open, corpus/model_labelled/sentences, scripts/distil/make_kinds.py]
    outputs: [corpus/model_labelled/short.txt]

  - name: score-dev
    help: Score --vars.models on the dev sets, the constructions and their ill-formed trees.
    script:
      - >-
        python -m scripts.models.score_dev ${vars.models} --output metrics/dev.json --corpus corpus
        --news "${vars.news}" --constructions "${vars.constructions}" --gpu-id ${vars.gpu_id}
    deps: [corpus/open, corpus/unseen.txt]
    no_skip: true

  - name: train-senter
    help: Train the English sentence model.
    script:
      - >-
        python scripts/senter/train_senter.py corpus/open "${vars.open_texts}" packages/senter
        --size ${vars.senter_size}
    deps:
      - corpus/open
      - "${vars.open_texts}"
      - scripts/senter/train_senter.py
      - scripts/senter/senter_passages.py
      - scripts/senter/senter_phrases.py
      - scripts/senter/senter_sources.py
    outputs: [packages/senter]

  - name: evaluate-senter
    help: Score the sentence model on GUM's test documents.
    script:
      - python scripts/senter/evaluate_senter.py packages/senter "${vars.open_texts}/gum-conllu" --split test
    deps: [packages/senter]
    no_skip: true

  - name: cut-encoder
    help: Copy a multilingual encoder with four layers, and the subwords of ICON's training trees.
    script:
      - >-
        python -m scripts.comparison.cut_encoder "${vars.icon_encoder}" corpus/open/icon.train.txt
        training/icon_encoder
    deps: [corpus/open/icon.train.txt, scripts/comparison/cut_encoder.py]
    outputs: [training/icon_encoder]

  - name: run-comparison
    help: Train benepar and our parser alike on ICON. Finished runs are kept, and others go on.
    script:
      - >-
        python -m scripts.comparison.run corpus/open training/icon_encoder training/comparison
        --eval-frequency ${vars.icon_pass} --bfloat16 ${vars.bfloat16} --gpu-id ${vars.gpu_id}
    deps: [corpus/open, training/icon_encoder]
    no_skip: true

  - name: report-comparison
    help: Score and time those runs, into metrics/comparison.
    script:
      - >-
        python -m scripts.comparison.report corpus/open training/comparison metrics/comparison
        --gpu-id ${vars.gpu_id}
    no_skip: true

  - name: run-experiments
    help: Test the papers' claims, in 45 runs of up to ten minutes. Finished runs are kept.
    script:
      - >-
        python scripts/experiments.py corpus/open metrics/experiments
        --scale ${vars.scale} --gpu-id ${vars.gpu_id}
    deps: [corpus/open]
    outputs_no_cache: [metrics/experiments]
    no_skip: true

  - name: run-levers
    help: Compare ways to make a better small model, in runs of five minutes. Finished runs are kept.
    script:
      - >-
        python -m scripts.experiments.levers corpus metrics/levers --teacher "${vars.teacher}"
        --news "${vars.news}" --constructions "${vars.constructions}" --scale ${vars.scale}
        --bfloat16 ${vars.bfloat16} --gpu-id ${vars.gpu_id}
    deps: [corpus/open, corpus/kinds.txt, corpus/unseen.txt, corpus/model_labelled/sentences]
    outputs_no_cache: [metrics/levers]
    no_skip: true
