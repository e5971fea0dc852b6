<?xml version="1.0" encoding="UTF-8"?>
<!-- INVENTED_SAMPLE: model-written text and labels, not part of any corpus. -->
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmlns:seg="http:///de/tudarmstadt/ukp/dkpro/core/api/segmentation/type.ecore" xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">
<seg:Token xmi:id="2" sofa="1" begin="0" end="2"/>
<seg:Token xmi:id="3" sofa="1" begin="3" end="14"/>
<seg:Token xmi:id="4" sofa="1" begin="15" end="23"/>
<seg:Token xmi:id="5" sofa="1" begin="24" end="29"/>
<seg:Token xmi:id="6" sofa="1" begin="30" end="35"/>
<seg:Token xmi:id="7" sofa="1" begin="36" end="42"/>
<seg:Token xmi:id="8" sofa="1" begin="42" end="43"/>
<seg:Sentence xmi:id="9" sofa="1" begin="0" end="43"/>
<custom:EVENT xmi:id="10" sofa="1" begin="15" end="23" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="11" sofa="1" begin="24" end="29" polarity="POS" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<custom:EVENT xmi:id="12" sofa="1" begin="36" end="42" polarity="NEG" contextualModality="ACTUAL" docTimeRel="BEFORE" permanence="FINITE"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" mimeType="text" sofaString="Il giardiniere riferiva tosse senza febbre."/>
</xmi:XMI>
