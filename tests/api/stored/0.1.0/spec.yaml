version: 1
name: Stored by the first release
metrics:
  hellinger: {indicator: utility, better: lower, compute: hellinger}
  pcd: {indicator: utility, better: lower, compute: pcd}
  exact_copies: {indicator: privacy, better: lower, compute: exact_copies}
purposes:
  teaching:
    indicators: {utility: 0.5, privacy: 0.5}
    desired: [hellinger, pcd, exact_copies]
    require: {exact_copies: {max: 0.1}}
