<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="10"/>
<seg:Token xmi:id="4" sofa="1" begin="11" end="17"/>
<seg:Token xmi:id="5" sofa="1" begin="18" end="24"/>
<seg:Token xmi:id="6" sofa="1" begin="24" end="25"/>
<seg:Token xmi:id="7" sofa="1" begin="27" end="34"/>
<seg:Token xmi:id="8" sofa="1" begin="35" end="36"/>
<seg:Token xmi:id="9" sofa="1" begin="37" end="43"/>
<seg:Token xmi:id="10" sofa="1" begin="43" end="44"/>
<seg:Sentence xmi:id="11" sofa="1" begin="0" end="25"/>
<seg:Sentence xmi:id="12" sofa="1" begin="27" end="44"/>
<custom:EVENT xmi:id="13" sofa="1" begin="11" end="17" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="14" sofa="1" begin="18" end="24" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="15" sofa="1" begin="27" end="34" polarity="POS" contextualModality="ACTUAL" docTimeRel="AFTER" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="La fornaia negava dolore.&#13;&#10;Tornerà a maggio."/>
</xmi:XMI>
