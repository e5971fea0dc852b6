<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="6"/>
<seg:Token xmi:id="3" sofa="1" begin="7" end="9"/>
<seg:Token xmi:id="4" sofa="1" begin="10" end="14"/>
<seg:Token xmi:id="5" sofa="1" begin="15" end="20"/>
<seg:Token xmi:id="6" sofa="1" begin="20" end="21"/>
<seg:Token xmi:id="7" sofa="1" begin="23" end="32"/>
<seg:Token xmi:id="8" sofa="1" begin="33" end="41"/>
<seg:Token xmi:id="9" sofa="1" begin="42" end="44"/>
<seg:Token xmi:id="10" sofa="1" begin="44" end="45"/>
<seg:Sentence xmi:id="11" sofa="1" begin="0" end="21"/>
<seg:Sentence xmi:id="12" sofa="1" begin="23" end="45"/>
<custom:EVENT xmi:id="13" sofa="1" begin="15" end="20" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="14" sofa="1" begin="33" end="41" polarity="POS" contextualModality="ACTUAL" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Okinak ez zuen minik.&#13;&#10;Maiatzean itzuliko da."/>
</xmi:XMI>
