#!/bin/sh
# The commands behind the encoder's rows. Run it in the checkout's root, with the corpora in $UF_DATA.
# Name some of the steps below to run only those. Weights go to results/models/, which git ignores.
set -eu
RESULTS=${RESULTS:-benchmarks/results}
JOINT=results/models/joint
SMALL="--encoder FacebookAI/roberta-base --set layers=9"

run() {
    for split in ${SPLITS:-validation test}; do
        uf-bench run encoder "$@" --results "$RESULTS" --split "$split"
    done
}

# Validation only, and not for the board.
try() {
    uf-bench run encoder "$@" --results results/choices --split validation
}

tune() {
    run "$@" --encoder $JOINT --name encoder
}

# Trains on the first config alone, and tests on all that are named.
across() {
    try "$2" $SMALL --epochs "$1" --save "results/models/small-$2"
    shift
    run "$@" --train-on "$1" --encoder "results/models/small-$1" --epochs 0 --name "encoder-small+train-on=$1"
}

choose() {
    try uw --epochs 1
    try uw --epochs 1 --set layers=16 --set frozen=0.75
    try uw --epochs 1 --encoder FacebookAI/roberta-base
    try uw --epochs 1 --encoder FacebookAI/xlm-roberta-base
    try uw --epochs 1 --encoder answerdotai/ModernBERT-base --set layers=22 --set frozen=0.5
    try uw --epochs 1 $SMALL
    try uw --epochs 1 $SMALL --set squared_below=0.1
    for lr in 5e-5 1e-4 2e-4; do
        try uw --epochs 1 --encoder FacebookAI/roberta-base --set layers=8 --lr $lr
    done
    try meantime_2017 --encoder $JOINT --epochs 3 --set squared_below=0
}

OTHERS="commitmentbank megaveridicality rp"
LATER="detection detection-meantime unseen from-uw from-meantime_2017"
for step in ${*:-joint uw meantime_2017 $OTHERS meantime $LATER}; do
    case $step in
    choose) choose ;;
    # MEANTIME is left out: its two configs split the same text differently, and both start from this model.
    joint)
        run uds_ih2 --train-on commitmentbank,megaveridicality,rp,uds_ih2,uw --epochs 1 --batch-size 16 \
            --set frozen=0.67 --name encoder --save $JOINT
        ;;
    uw) tune uw --epochs 1 --lr 6e-5 --save results/models/uw ;;
    meantime_2017) tune meantime_2017 --epochs 3 --seeds 0-2 ;;
    commitmentbank) tune commitmentbank --epochs 2 ;;
    rp | megaveridicality) tune "$step" --epochs 1 ;;
    meantime) tune meantime --epochs 1 --lr 2e-4 --set frozen=0.84 ;;
    detection) run uw uds_ih2 --task detection --encoder $JOINT --epochs 0 --name encoder+task=detection ;;
    detection-meantime) run meantime --task detection --epochs 2 --name encoder+task=detection ;;
    unseen) run meantime_2017 --train-on uw --encoder $JOINT --epochs 0 --name encoder-without-meantime ;;
    from-uw) across 1 uw meantime meantime_2017 $OTHERS ;; # one of uds_ih2's test texts is in uw
    from-meantime_2017) across 3 meantime_2017 uw uds_ih2 $OTHERS ;;
    *) echo "no step is called $step" >&2 && exit 2 ;;
    esac
done
