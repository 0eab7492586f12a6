version: 2
method: {points: scale}
metrics:
  error: {indicator: utility, better: lower, best: fresh, worst: 0.9}
  epsilon: {indicator: privacy, better: lower}
purposes:
  teaching:
    indicators: [utility]
    desired: [error]
    require: {error: {beats: noise}, epsilon: {max: 3}}
analyses:
  death: {model: cox, outcome: futime, event: died, predictors: [age, sex, [age, sex]]}
rules:
  adult: age >= 18
columns:
  person: id
  order: day
  weight: share
  missing: [N]
  formats: {seen: "%d%b%Y"}
  latest_year: {born: 2020}
