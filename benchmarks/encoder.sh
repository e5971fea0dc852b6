#!/bin/sh
# The commands behind the encoder's rows. Run it in the checkout's root, with the corpora in $UF_DATA.
# Name some of the steps below to run only those. Weights go to results/models/, which git ignores.
set -eu
RESULTS=${RESULTS:-benchmarks/results}
JOINT=results/models/joint

run() {
    uf-bench run encoder "$@" --results "$RESULTS" --split validation
    uf-bench run encoder "$@" --results "$RESULTS"
}

tune() {
    run "$@" --encoder $JOINT --name encoder
}

for step in ${*:-joint uw meantime_2017 commitmentbank rp megaveridicality meantime detection cross}; do
    case $step in
    # MEANTIME is left out: its two configs split the same text differently, and both start from this model.
    joint) run uds_ih2 --train-on commitmentbank,megaveridicality,rp,uds_ih2,uw --epochs 1 --name encoder --save $JOINT ;;
    uw) tune uw --epochs 2 --lr 6e-5 --save results/models/uw ;;
    meantime_2017) tune meantime_2017 --epochs 3 --batch-size 8 ;;
    commitmentbank) tune commitmentbank --epochs 2 --batch-size 8 ;;
    rp | megaveridicality) tune "$step" --epochs 1 ;;
    meantime) tune meantime --epochs 1 --batch-size 8 --lr 3e-4 --set frozen=0.84 ;;
    detection) run uw uds_ih2 --task detection --encoder $JOINT --epochs 0 --name encoder+task=detection ;;
    cross) run meantime_2017 --train-on uw --encoder $JOINT --epochs 0 --name encoder-without-meantime ;;
    *) echo "no step is called $step" >&2 && exit 2 ;;
    esac
done
