# Topic models on a corpus that no method was designed on. Debian's dict-foldoc gives 12,379
# entries, with 414,487 tokens of 5,315 words. In this folder:
#
#   zcat /usr/share/dictd/foldoc.dict.dz |
#     awk '/^[^ \t]/ && body {print ""; body = 0} /^[ \t]/ {body = 1} {printf "%s ", $0}' > foldoc.txt
#   mld run foldoc.yaml    # 1.5 minutes of CPU on an AMD EPYC (Zen 3)
#
# Test perplexity:                 smld   smld-published  smld-approximate  sgrld  gibbs
#   this study                     1,443  1,751           1,441             1,430  1,230
#   fit_topics, defaults, 1 seed   1,294                  1,270             1,313
#
# A run takes 0.6 to 0.7 s, and one of gibbs 14 s. Five passes are far from convergence, and smld
# and smld-approximate chose their shortest steps. The second row is fitted to the training documents.
topics:
  foldoc:
    corpus: {path: foldoc.txt, min_documents: 10}
    topics: 20
    batch_size: 200
    passes: 5
    seeds: 2
    decay_times: 1000
    samplers: [smld, smld-published, smld-approximate, sgrld, {kind: gibbs, passes: 200}]
