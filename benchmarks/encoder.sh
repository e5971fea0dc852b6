#!/bin/sh
# The commands behind the rows of `encoder` and of the packaged models.
# Run it in the checkout's root, with the corpora in $UF_DATA. Name some of the steps below, or configs, to run only those.
set -eu
RESULTS=${RESULTS:-benchmarks/results}
SAVED=results/models # which git ignores
OTHERS="meantime meantime_2017 commitmentbank megaveridicality rp"
NEW="e3c_en e3c_es e3c_eu e3c_fr e3c_it meantime_nl umr_zh"

run() {
    uf-bench run "$@" --results "$RESULTS"
}

# Every fit also learns to find events, so the saved model is asked.
detect() {
    run encoder "$1" --task detection --encoder "$SAVED/$1" --epochs 0 --name encoder+task=detection
}

for step in ${*:-uw uds_ih2 $OTHERS $NEW meantime-detection base large multilingual}; do
    case $step in
    uw)
        run encoder uw --seeds 0-2 --save $SAVED/uw
        detect uw
        ;;
    uds_ih2)
        run encoder uds_ih2 --save $SAVED/uds_ih2
        detect uds_ih2
        ;;
    meantime-detection)
        run encoder meantime --task detection --encoder FacebookAI/roberta-large --epochs 2 --name encoder+task=detection
        ;;
    base)
        run base uw uds_ih2 $OTHERS e3c_en
        run base uw --task detection
        ;;
    large)
        run large uw meantime meantime_2017 e3c_en
        run large uw --task detection
        ;;
    multilingual)
        run multilingual uw $NEW
        run multilingual uw umr_zh --task detection
        ;;
    *) run encoder "$step" ;;
    esac
done
