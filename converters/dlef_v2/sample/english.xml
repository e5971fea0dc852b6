<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<corpus>
<document id="ED1" document_level_value="CT-" event="The town closes its library.">
  <sentence id="ES1.0">Town will not close its library -EOP- .</sentence>
  <sentence id="ES1.1">-EOP- .</sentence>
  <sentence id="ES1.2">Some feared it would close , but it will not close . -EOP- .</sentence>
</document>
<document id="ED2" document_level_value="CT+">
  <event>The lanes flooded.</event>
  <sentence id="ES2.0">March 3</sentence>
  <sentence id="ES2.1">Flooding hit the low_lying lanes .</sentence>
  <sentence id="ES2.2">Shops swept up after the flooding</sentence>
</document>
<document id="ED3" document_level_value="PS+" event="The zoo adopts two yaks.">
  <sentence id="ES3.0">The zoo may adopt two yaks .</sentence>
  <sentence id="ES3.1">Keepers asked whether it would adopt them .</sentence>
</document>
<document id="ED4" document_level_value="CT+">
  <event>A baker won the regatta.</event>
  <sentence id="ES4.0">A baker won the regatta .</sentence>
  <sentence id="ES4.1">Rivals denied that she won .</sentence>
  <sentence id="ES4.2">Judges confirmed she won .</sentence>
</document>
<document id="ED5" document_level_value="PS-" event="The bridge opens in June.">
  <sentence id="ES5.0">The bridge is unlikely to open in June .</sentence>
</document>
<document id="ED6" document_level_value="Uu">
  <event>The statue was sold.</event>
  <sentence id="ES6.0">Harbour Post</sentence>
  <sentence id="ES6.1">Nobody knows what became of the statue .</sentence>
</document>
</corpus>
