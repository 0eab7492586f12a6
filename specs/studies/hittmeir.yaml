# Put the data in data/ and the generators' environments in envs/: see docs/reproductions.md.
version: 2
name: Hittmeir, Ekelhart and Mayer (2019)
spec: none
datasets:
  banknote:
    file: data/banknote.csv
    source: the UCI Machine Learning Repository, "Banknote Authentication"
    target: class
  iris:
    file: data/iris.csv
    source: the UCI Machine Learning Repository, "Iris"
    target: species
  titanic:
    file: data/titanic.csv
    source: titanic_train in the CRAN package titanic
    target: Survived
    ignore: [PassengerId, Name, Ticket, Cabin]
generators:
  DS 0: &datasynthesizer
    builtin: datasynthesizer
    interpreter: envs/datasynthesizer/bin/python
    with: {mode: correlated, parents: 2, epsilon: 0}
    secret_seed: false  # The data is public, and others should get the same tables.
  DS 0.1:
    <<: *datasynthesizer
    with: {mode: correlated, parents: 2, epsilon: 0.1}
  # The paper does not say how many parents it allowed, and with noise that matters.
  DS 0.1 one parent:
    <<: *datasynthesizer
    with: {mode: correlated, parents: 1, epsilon: 0.1}
  SDV:
    builtin: sdv
    interpreter: envs/sdv/bin/python
    with: {model: gaussian_copula}
# The reference row "copy of real" is the paper's "Real".
protocol: {splits: 10, holdout: 20%, repeats: 1, seed: 0, references: true}
metrics:
  NB: {compute: accuracy, with: {models: [naive_bayes]}}
  SVM: {compute: accuracy, with: {models: [svm]}}
  KNN: {compute: accuracy, with: {models: [knn]}}
  RF: {compute: accuracy, with: {models: [forest]}}
  LR: {compute: accuracy, with: {models: [logistic]}}
  # The paper does not name its SVM's kernel.
  linear SVM: {compute: accuracy, with: {models: [linear_svm]}}
  distance:
