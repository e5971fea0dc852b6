<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="14"/>
<seg:Token xmi:id="4" sofa="1" begin="15" end="18"/>
<seg:Token xmi:id="5" sofa="1" begin="19" end="26"/>
<seg:Token xmi:id="6" sofa="1" begin="26" end="27"/>
<seg:Token xmi:id="7" sofa="1" begin="29" end="31"/>
<seg:Token xmi:id="8" sofa="1" begin="32" end="40"/>
<seg:Token xmi:id="9" sofa="1" begin="41" end="44"/>
<seg:Token xmi:id="10" sofa="1" begin="45" end="54"/>
<seg:Token xmi:id="11" sofa="1" begin="54" end="55"/>
<seg:Sentence xmi:id="12" sofa="1" begin="0" end="27"/>
<seg:Sentence xmi:id="13" sofa="1" begin="29" end="55"/>
<custom:EVENT xmi:id="14" sofa="1" begin="3" end="14" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="15" sofa="1" begin="45" end="54" polarity="POS" contextualModality="HEDGED" docTimeRel="OVERLAP" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="La radiografia era normale.&#13;&#10;Si sospetta una polmonite."/>
</xmi:XMI>
