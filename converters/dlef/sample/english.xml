<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<corpus>
<documents>
<document id="ED1" document_level_value="CT-">
  <sentence id="ES1.0">Town will not <event id="EE1.0" sentence_level_value="CT-">close</event> its library -EOP- .</sentence>
  <sentence id="ES1.1">-EOP- .</sentence>
  <sentence id="ES1.2">Some feared it would <event id="EE1.1" sentence_level_value="PS+">close</event> , but it will not <event id="EE1.2" sentence_level_value="CT-">close</event> . -EOP- .</sentence>
</document>
<document id="ED2" document_level_value="CT+">
  <sentence id="ES2.0">March 3</sentence>
  <sentence id="ES2.1"><event id="EE2.0" sentence_level_value="CT+">Flooding</event> hit the low_lying lanes .</sentence>
  <sentence id="ES2.2">Shops swept up after the <event id="EE2.1" sentence_level_value="CT+">flooding</event></sentence>
</document>
<document id="ED3" document_level_value="PS+">
  <sentence id="ES3.0">The zoo may <event id="EE3.0" sentence_level_value="PS+">adopt</event> two yaks .</sentence>
  <sentence id="ES3.1">Keepers asked whether it would <event id="EE3.1" sentence_level_value="Uu">adopt</event> them .</sentence>
</document>
<document id="ED4" document_level_value="CT+">
  <sentence id="ES4.0">A baker <event id="EE4.0" sentence_level_value="CT+">won</event> the regatta .</sentence>
  <sentence id="ES4.1">Rivals denied that she <event id="EE4.1" sentence_level_value="CT-">won</event> .</sentence>
  <sentence id="ES4.2">Judges confirmed she <event id="EE4.2" sentence_level_value="CT+">won</event> .</sentence>
</document>
<document id="ED5" document_level_value="PS-">
  <sentence id="ES5.0">The bridge is unlikely to <event id="EE5.0" sentence_level_value="PS-">open</event> in June .</sentence>
</document>
<document id="ED6" document_level_value="Uu">
  <sentence id="ES6.0">Harbour Post</sentence>
  <sentence id="ES6.1">Nobody knows what became of the statue .</sentence>
</document>
<document id="ED7" document_level_value="CT-">
  <sentence id="ES7.0">Rumours said the brewery <event id="EE7.0" sentence_level_value="PS+">moved</event> .</sentence>
  <sentence id="ES7.1">It has not <event id="EE7.1" sentence_level_value="CT-">moved</event> , its owner said .</sentence>
</document>
<document id="ED8" document_level_value="CT+">
  <sentence id="ES8.0">The observatory <event id="EE8.0" sentence_level_value="CT+">bought</event> a new mirror .</sentence>
</document>
<document id="ED9" document_level_value="PS+">
  <sentence id="ES9.0">Otters might <event id="EE9.0" sentence_level_value="PS+">return</event> to the weir .</sentence>
</document>
<document id="ED10" document_level_value="CT+">
  <sentence id="ES10.0">Volunteers <event id="EE10.0" sentence_level_value="CT+">planted</event> a hundred limes .</sentence>
</document>
<document id="ED11" document_level_value="CT-">
  <sentence id="ES11.0">The circus did not <event id="EE11.0" sentence_level_value="CT-">arrive</event> .</sentence>
</document>
<document id="ED12" document_level_value="CT+">
  <sentence id="ES12.0">The night market <event id="EE12.0" sentence_level_value="CT+">reopened</event> on Friday .</sentence>
</document>
</documents>
</corpus>
